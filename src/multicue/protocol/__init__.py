"""The JSON requests and responses of `--batch` and HTTP."""
