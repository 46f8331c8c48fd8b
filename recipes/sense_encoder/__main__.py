"""Train one encoder for each EXPERIMENT, and print a line of JSON with its accuracy."""

import json
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import torch

from recipes.sense_encoder.dataset import read_dataset
from recipes.sense_encoder.encoder import Encoder
from recipes.sense_encoder.experiment import ExperimentRunner
from recipes.sense_encoder.training import Settings


def parse_settings(text: str) -> Settings:
    return Settings(**json.loads(text))


def main(argv: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m recipes.sense_encoder", description=__doc__)
    parser.add_argument("dataset", type=Path, help="the output of recipes.sense_encoder.prepare")
    parser.add_argument(
        "experiments",
        metavar="EXPERIMENT",
        nargs="*",
        type=parse_settings,
        default=[Settings()],
        help="a JSON object that overrides fields of training.Settings",
    )
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2", help="a BERT's name or directory")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--output-directory", type=Path, help="save the weights of experiment N as N.pt here")
    args = parser.parse_args(argv)
    if args.output_directory:
        args.output_directory.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(0)  # Seeds the initial weights of the classification heads.
    if args.device.startswith("cuda"):
        torch.set_float32_matmul_precision("high")
        torch.backends.cuda.enable_cudnn_sdp(False)  # cuDNN builds a plan for each new batch shape.
    runner = ExperimentRunner(read_dataset(args.dataset), Encoder(args.model).to(args.device))
    for number, settings in enumerate(args.experiments, 1):
        encoder, report = runner.run_experiment(settings)
        print(json.dumps({"model": args.model} | report), flush=True)
        if args.output_directory:
            torch.save(encoder.state_dict(), args.output_directory / f"{number}.pt")


if __name__ == "__main__":
    main()
