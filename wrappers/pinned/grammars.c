#include "wrappers/pinned/grammars.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): each list of options is one long string. */
const struct packer_grammar gnu_tar = {
    "TAR_OPTIONS",
    true,
    false,
    true,
    {
        [MEANS_NOTHING] =
            "B C= H= J K= N= O P R S T= U V= W X= b= h i j k l m n o s v w z absolute-names acls add-file= "
            "after-date= "
            "anchored atime-preserve? backup? block-number blocking-factor= bzip2 check-device check-links "
            "checkpoint? "
            "checkpoint-action= confirmation delay-directory-restore dereference directory= exclude= "
            "exclude-backups "
            "exclude-caches exclude-caches-all exclude-caches-under exclude-from= exclude-ignore= "
            "exclude-ignore-recursive= exclude-tag= exclude-tag-all= exclude-tag-under= exclude-vcs "
            "exclude-vcs-ignores "
            "files-from= force-local format= full-time gunzip gzip hard-dereference hole-detection= "
            "ignore-case "
            "ignore-command-error ignore-failed-read ignore-zeros index-file= interactive "
            "keep-directory-symlink "
            "keep-newer-files keep-old-files label= level= newer= newer-mtime= no-acls no-anchored "
            "no-auto-compress "
            "no-check-device no-delay-directory-restore no-ignore-case no-ignore-command-error no-null "
            "no-overwrite-dir "
            "no-quote-chars= no-recursion no-same-owner no-seek no-selinux no-unquote no-verbatim-files-from "
            "no-wildcards no-wildcards-match-slash no-xattrs null numeric-owner occurrence? old-archive "
            "one-file-system "
            "one-top-level? overwrite overwrite-dir pax-option= portability posix preserve-order "
            "quote-chars= "
            "quoting-style= read-full-records record-size= recursion recursive-unlink remove-files restrict "
            "rmt-command= "
            "rsh-command= same-order same-owner seek selinux show-omitted-dirs show-stored-names "
            "show-transformed-names "
            "skip-old-files sort= sparse sparse-version= starting-file= strip-components= suffix= "
            "to-command= to-stdout "
            "totals? touch transform= ungzip unlink-first unquote utc verbatim-files-from verbose verify "
            "volno-file= "
            "warning= wildcards wildcards-match-slash xattrs xattrs-exclude= xattrs-include= xform= xz zstd",
        [MEANS_CREATE] = "c create",
        [MEANS_APPEND] = "A r append catenate concatenate delete",
        [MEANS_UPDATE] = "u update",
        [MEANS_EXTRACT] = "x extract get",
        [MEANS_COMPARE] = "d compare diff",
        [MEANS_NO_PACKING] = "t help list show-defaults show-snapshot-field-ranges test-label usage version",
        [MEANS_NOT_WHOLE] =
            "F= G L= M g= incremental info-script= listed-incremental= multi-volume new-volume-script= "
            "tape-length=",
        [MEANS_ARCHIVE] = "f= file=",
        [MEANS_USER] = "owner= owner-map=",
        [MEANS_GROUP] = "group= group-map=",
        [MEANS_MODES] = "mode=",
        [MEANS_TIME] = "mtime=",
        [MEANS_CLAMP] = "clamp-mtime",
        [MEANS_SAME_MODES] = "p no-same-permissions preserve-permissions same-permissions",
        [MEANS_COMPRESSOR] = "I= use-compress-program=",
        [MEANS_FOREIGN_COMPRESSOR] = "Z compress lzip lzma lzop uncompress",
        [MEANS_SUFFIX_CHOOSES] = "a auto-compress",
    }};

const struct packer_grammar bsd_tar = {
    NULL,
    true,
    false,
    false,
    {
        [MEANS_NOTHING] =
            "B C= H I= J L O P S T= U X= Z a b= h j k l m n o q s= v w y z absolute-paths acls auto-compress "
            "b64encode "
            "block-size= blocking-factor= bunzip2 bzip bzip2 cd= check-links chroot clear-nochange-fflags "
            "compress "
            "confirmation dereference directory= disable-copyfile exclude= exclude-from= exclude-vcs "
            "fast-read fflags "
            "files-from= format= grzip gunzip gzip hfsCompression ignore-zeros include= insecure interactive "
            "keep-newer-files keep-old-files lrzip lz4 lzip lzma lzop mac-metadata modification-time newer= "
            "newer-ctime= "
            "newer-ctime-than= newer-mtime= newer-mtime-than= newer-than= no-acls no-fflags no-mac-metadata "
            "no-read-sparse "
            "no-recursion no-safe-writes no-same-owner no-xattr no-xattrs nodump nopreserveHFSCompression "
            "norecurse null "
            "numeric-owner older= older-ctime= older-ctime-than= older-mtime= older-mtime-than= older-than= "
            "one-file-system options= passphrase= posix read-full-blocks read-sparse safe-writes same-owner "
            "strip-components= to-stdout totals uncompress unlink unlink-first uuencode verbose xattrs xz "
            "zstd",
        [MEANS_CREATE] = "c create",
        [MEANS_APPEND] = "r append",
        [MEANS_UPDATE] = "u update",
        [MEANS_EXTRACT] = "x extract",
        [MEANS_NO_PACKING] = "t help list version",
        [MEANS_ARCHIVE] = "f= file=",
        [MEANS_USER] = "owner= uid= uname=",
        [MEANS_GROUP] = "gid= gname= group=",
        [MEANS_TIME] = "mtime=",
        [MEANS_CLAMP] = "clamp-mtime",
        [MEANS_SAME_MODES] = "p no-same-permissions preserve-permissions same-permissions",
        [MEANS_COMPRESSOR] = "use-compress-program=",
    }};

const struct packer_grammar gnu_cpio = {
    NULL,
    false,
    false,
    false,
    {
        [MEANS_NOTHING] =
            "0 B C= D= E= H= L M= S V W= a b c d f l m n r s u v absolute-filenames block-size= dereference "
            "device-independent directory= dot force-local format= ignore-devno ignore-dirnlink io-size= "
            "link make-directories message= no-absolute-filenames no-preserve-owner nonmatching null "
            "numeric-uid-gid only-verify-crc pattern-file= preserve-modification-time quiet rename "
            "renumber-inodes reproducible reset-access-time rsh-command= sparse swap swap-bytes "
            "swap-halfwords to-stdout unconditional verbose warning=",
        [MEANS_CREATE] = "o create",
        [MEANS_APPEND] = "A append",
        [MEANS_NO_PACKING] = "i p t extract help list pass-through usage version",
        [MEANS_ARCHIVE] = "F= I= O= file=",
        [MEANS_OWNERS] = "R= owner=",
    }};

const struct packer_grammar bsd_cpio = {
    NULL,
    false,
    false,
    false,
    {
        [MEANS_NOTHING] =
            "0 6 7 B C= E= H= J L V Z a c d f= j l m n r u v y z b64encode binary dereference dot format= "
            "grzip insecure link lrzip lz4 lzma lzop make-directories no-preserve-owner null "
            "numeric-uid-gid passphrase= preserve-modification-time preserve-owner pwb quiet unconditional "
            "uuencode verbose xz zstd",
        [MEANS_CREATE] = "o create",
        [MEANS_APPEND] = "A",
        [MEANS_NO_PACKING] = "h i p t extract help list pass-through version",
        [MEANS_ARCHIVE] = "F= I= O= file=",
        [MEANS_OWNERS] = "R= owner=",
    }};

/* zip's archive is its first operand. */
const struct packer_grammar info_zip = {
    "ZIPOPT",
    false,
    false,
    false,
    {
        [MEANS_NOTHING] = "0 1 2 3 4 5 6 7 8 9 @ A D DF FI FS J MM P= R RE T TT= U UN= X Z= b= c d db dc dd "
                          "dg ds= du dv e fd fz g j "
                          "k l la lf= li ll m mm n= nw o p q r sb sd sp sv t= tt= v ws y z DOS-names "
                          "adjust-sfx archive-comment "
                          "before-date= compress-1 compress-2 compress-3 compress-4 compress-5 compress-6 "
                          "compress-7 compress-8 "
                          "compress-9 compression-method= copy-entries delete difference-archive "
                          "display-bytes display-counts "
                          "display-dots display-globaldots display-usize display-volume dot-size= encrypt "
                          "entry-comments fifo filesync "
                          "force-descriptors force-zip64 from-crlf from-date= grow junk-paths "
                          "junk-sfx latest-time log-append "
                          "log-info logfile-path= move must-match names-stdin no-dir-entries no-extra "
                          "no-wild password= paths quiet "
                          "recurse-paths recurse-patterns regex show-debug split-bell split-pause "
                          "split-verbose store strip-extra "
                          "suffixes= symlinks temp-path= test to-crlf unicode= unzip-command= verbose "
                          "wild-stop-dirs i* x* "
                          "exclude* include*",
        [MEANS_NO_PACKING] =
            "F FF H L h h2 sU sc sf so su fix fixfix help license more-help show-command show-files "
            "show-just-unicode show-options show-unicode version",
        [MEANS_UPDATE] = "f u freshen update",
        [MEANS_NOT_WHOLE] = "s= split-size=",
        [MEANS_OTHER_OUTPUT] = "O= output-file=",
    }};

const struct packer_grammar java_jar = {
    NULL,
    true,
    true,
    false,
    {
        [MEANS_NOTHING] =
            "0 C= M P e= k m= n p= v do-not-resolve-by-default hash-modules= keep-old-files main-class= "
            "manifest= module-path= module-version= no-compress no-manifest release= verbose "
            "warn-if-resolved=",
        [MEANS_CREATE] = "c create",
        [MEANS_APPEND] = "u update",
        [MEANS_NO_PACKING] =
            "d h i t x describe-module extract generate-index= help? help-extra list validate version",
        [MEANS_ARCHIVE] = "f= file=",
        [MEANS_TIME] = "date=",
    }};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
