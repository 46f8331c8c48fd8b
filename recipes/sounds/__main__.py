"""Rebuilds english.sounds for the bundled vocabulary. The source directory must contain cmudict/cmudict.dict."""

from multicue.api.loading import BUNDLED_MODEL
from recipes import parse_directory_arguments
from recipes.sounds.building import build_sounds

args = parse_directory_arguments("sounds", __doc__)
build_sounds(args.sources, args.work, BUNDLED_MODEL)
