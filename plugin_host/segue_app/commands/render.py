"""`segue render`: any MIDI file through the instruments and effects."""

import argparse
from dataclasses import replace
from pathlib import Path

from segue.errors import SegueError
from segue.music.clip import Tempo
from segue.rack import AUDIO_SUFFIXES
from segue_app.commands import inputs, sound
from segue_app.commands.console import complain, say
from segue_app.commands.destination import Destination
from segue_app.commands.options import TEMPOS_BPM, number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="MIDI files, or folders of them")
    parser.add_argument("-o", "--output", metavar="PATH", help="a .wav, .flac or .mp3 file, or a folder (this one)")
    formats = [suffix[1:] for suffix in AUDIO_SUFFIXES]
    parser.add_argument("--format", type=str.lower, choices=formats, help="for the files in a folder (wav)")
    parser.add_argument("--stems", action="store_true", help="a file for each part, as NAME-melody.wav, and no mix")
    parser.add_argument("--force", action="store_true", help="replace files that exist")
    parser.add_argument("--tempo", type=number(*TEMPOS_BPM), metavar="BPM", help="in place of the file's tempos")
    sound.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from segue_host import Studio, sounding_parts

    files = inputs.expanded(args.files)

    def destination(output: str | None, file_format: str | None = None) -> Destination:
        return Destination(output, file_format, force=args.force, inputs=files)

    mixes = destination(args.output, args.format)
    if mixes.is_folder:
        mixes = destination(args.output, args.format or "wav")
    elif not mixes.is_audio:
        raise SegueError(f"{args.output} is not an audio file's name. End it in .wav, .flac or .mp3.")
    elif len(files) > 1:
        raise SegueError(f"Several files cannot all become {args.output}. Give -o a folder.")
    status = 0
    with Studio(complain) as studio:
        rack = sound.rack_from(args, studio)
        for file in files:
            try:
                clip = inputs.read(file)
                if args.tempo:
                    clip = replace(clip, tempos=(Tempo(0, args.tempo),))
                if not (parts := sounding_parts(clip, rack)):
                    muted = any(track.notes for track in clip.tracks)
                    raise SegueError(f"{file} has no notes{' that the rack leaves unmuted' * muted}.")
                with sound.progress_bar("Rendering") as progress:
                    if not args.stems:
                        paths = mixes.claim(file.stem, 1)
                        studio.render_file(clip, rack, paths[0], progress=progress)
                    else:
                        paths = [
                            mixes.claim(f"{file.stem}-{part}", 1)[0]
                            if mixes.is_folder
                            else destination(_beside(args.output, part)).claim(part, 1)[0]
                            for part in parts
                        ]
                        studio.render_stems(clip, rack, dict(zip(parts, paths, strict=True)), progress=progress)
                for path in paths:
                    say(f"Wrote {path}")
            except SegueError as error:
                complain(str(error))
                status = 1
    return status


def _beside(output: str, part: str) -> str:
    path = Path(output)
    return str(path.with_stem(f"{path.stem}-{part}"))
