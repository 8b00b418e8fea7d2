# The debhelper sequence that Build-Depends: dh-sequence-rbpath turns on.
use strict;
use warnings;
use Debian::Debhelper::Dh_Lib;

# Before links are made to follow policy, and before dh_strip names debug files after their build IDs.
insert_before('dh_link', 'dh_rbpath');
# When all that is packed is there, maintainer scripts too.
insert_before('dh_md5sums', 'dh_rbpath_audit');

1;
