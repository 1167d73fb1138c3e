from segue.arranging.grooves import FOLDER
from segue.midi import write_midi
from tools.write_grooves.notation import groove_clip
from tools.write_grooves.scores import SCORES

for name, score in SCORES.items():
    write_midi(groove_clip(name, score), FOLDER / f"{name}.mid")
