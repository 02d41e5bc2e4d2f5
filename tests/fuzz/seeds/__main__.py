"""`python3 -m seeds TARGET FOLDER` writes FOLDER/seeds/ and FOLDER/words for libFuzzer."""

import sys
from pathlib import Path

from seeds import SEPARATOR, as_bytes, module_of, save_seeds

target, folder = sys.argv[1], Path(sys.argv[2])
save_seeds(target, folder / "seeds")
words = ("".join(f"\\x{byte:02x}" for byte in as_bytes(word)) for word in [SEPARATOR, *module_of(target).WORDS])
(folder / "words").write_text("".join(f'"{word}"\n' for word in words))
