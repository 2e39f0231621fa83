#!/bin/sh
# Adds this directory's application to the user's menu, and registers the .embx file type.
# With --uninstall, removes both. The application's files stay where they are.
set -eu
application_directory=$(dirname "$(readlink -f "$0")")
data_directory=${XDG_DATA_HOME:-$HOME/.local/share}
desktop_path=$data_directory/applications/embexplorer.desktop
mime_path=$data_directory/mime/packages/embexplorer.xml
icon_path=$data_directory/icons/hicolor/scalable/apps/embexplorer.svg

case ${1:-} in
--uninstall)
    rm -f "$desktop_path" "$mime_path" "$icon_path"
    message="embexplorer was removed from the applications menu."
    ;;
"")
    mkdir -p "${desktop_path%/*}" "${mime_path%/*}" "${icon_path%/*}"
    # cat, because cp would keep a read-only mode and a second installation would fail.
    cat "$application_directory/_internal/embexplorer/resources/icons/embexplorer.svg" >"$icon_path"
    # The Desktop Entry Specification escapes Exec twice: as a quoted argument, then as a string.
    executable=$(printf '%s' "$application_directory/embexplorer" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    cat >"$desktop_path" <<DESKTOP
[Desktop Entry]
Type=Application
Name=embexplorer
Comment=See how text becomes numbers
Comment[zh_TW]=看文字如何變成數字
Exec="$executable" %F
Icon=embexplorer
Categories=Education;Languages;
MimeType=application/x-embexplorer-project;
StartupWMClass=embexplorer
DESKTOP
    cat >"$mime_path" <<MIME
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-embexplorer-project">
    <comment>embexplorer project</comment>
    <comment xml:lang="zh_TW">embexplorer 專案</comment>
    <icon name="embexplorer"/>
    <glob pattern="*.embx"/>
  </mime-type>
</mime-info>
MIME
    message="embexplorer is in the applications menu, and opens .embx files."
    ;;
*)
    echo "usage: install.sh [--uninstall]" >&2
    exit 2
    ;;
esac

if command -v update-mime-database >/dev/null && [ -d "${mime_path%/*}" ]; then
    update-mime-database "$data_directory/mime"
fi
if command -v update-desktop-database >/dev/null && [ -d "${desktop_path%/*}" ]; then
    update-desktop-database "${desktop_path%/*}"
fi
echo "$message"
