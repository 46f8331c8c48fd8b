"""Rebuilds only the bundled model's encoder. `python -m recipes.english` runs this as its last step."""

from multicue.api.loading import BUNDLED_MODEL
from recipes import parse_directory_arguments
from recipes.describing.build import build_encoder
from recipes.english.lexicon import load_lexicon

if __name__ == "__main__":
    args = parse_directory_arguments("describing", __doc__)
    build_encoder(load_lexicon(args.sources, args.work), args.sources, args.work, BUNDLED_MODEL)
