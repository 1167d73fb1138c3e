#!/bin/sh
# Put Segue in this user's application menu and in "Open with" for MIDI files. Run it again after moving the folder.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps"
cp "$here/segue.svg" "$data/icons/hicolor/scalable/apps/segue.svg"

# A desktop entry escapes its command twice: as a quoted word, then as a string.
program=$(printf '%s' "$here/segue" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
    grep -v '^Exec=' "$here/segue.desktop"
    printf 'Exec="%s" %%f\n' "$program"
} >"$data/applications/segue.desktop"
if command -v update-desktop-database >/dev/null; then
    update-desktop-database "$data/applications"
fi
echo "Segue is in the application menu. To take it out, delete $data/applications/segue.desktop"
