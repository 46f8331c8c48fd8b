"""The two towers of the dual encoder: one for queries and one for words."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np
import torch
from torch import nn
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from multicue.dense.pretokenizer import split_words
from multicue.storage.container import ContainerWriter
from recipes.describing.glossary import Glossary
from recipes.describing.packing import write_encoder

DIMENSIONS = 256
MAX_TOKENS = 32
FROZEN_LAYER_COUNT = 1
SURFACE_WEIGHT = 0.5  # Initial weight of the spelling's embedding, relative to the senses.


class WordEncoder(nn.Module):
    """A linear map of a word's mean sense embedding and its surface features."""

    def __init__(self, glossary: Glossary) -> None:
        super().__init__()
        sample = glossary.embeddings[::8].float()
        # Initialize with the principal components of the sense embeddings, partially whitened.
        variances, components = torch.linalg.eigh(sample.T @ sample)
        components = (components[:, -DIMENSIONS:] * (variances[-DIMENSIONS:] / variances[-1]).clip(1e-3) ** -0.25).flip(
            1
        )
        components /= components.norm(dim=0).mean()
        surface_features = torch.zeros(glossary.surface_features.shape[1], components.shape[1])
        surface_features[: len(components)] = SURFACE_WEIGHT * components
        self.sense_projection, self.surface_projection = nn.Parameter(components), nn.Parameter(surface_features)
        self.log_scale, self.log_rank_penalty = nn.Parameter(torch.tensor(2.9)), nn.Parameter(torch.tensor(0.4))

    def forward(self, mean_embeddings: torch.Tensor, surface_features: torch.Tensor) -> torch.Tensor:
        return normalize(
            (
                mean_embeddings @ self.sense_projection.bfloat16()
                + surface_features @ self.surface_projection.bfloat16()
            ).float(),
            dim=-1,
        )

    def project_senses(self, embeddings: torch.Tensor) -> torch.Tensor:
        return normalize((embeddings @ self.sense_projection.bfloat16()).float(), dim=-1)

    @torch.no_grad()
    def encode_headwords(self, glossary: Glossary) -> torch.Tensor:
        return torch.cat(
            list(map(self, glossary.mean_embeddings.split(4096), glossary.surface_features.split(4096), strict=False))
        )


class QueryEncoder(nn.Module):
    """A BERT with mean pooling and a linear projection into the space of the word vectors."""

    def __init__(self, pretrained_name: str) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(pretrained_name)
        # On short texts, eager attention trains twice as fast as fused attention. `eval` disables dropout.
        self.bert = AutoModel.from_pretrained(
            pretrained_name, add_pooling_layer=False, attn_implementation="eager"
        ).eval()
        self.projection = nn.Linear(self.bert.config.hidden_size, DIMENSIONS)
        for frozen_module in (self.bert.embeddings, *self.bert.encoder.layer[:FROZEN_LAYER_COUNT]):
            frozen_module.requires_grad_(False)

    def tokenize_texts(self, texts: Sequence[str]) -> list[list[int]]:
        vocabulary = self.tokenizer.get_vocab()
        normalized_texts = [" ".join(split_words(text, vocabulary)) for text in texts]
        return self.tokenizer(normalized_texts, truncation=True, max_length=MAX_TOKENS).input_ids

    def pool_tokens(self, tokens: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            return self.bert(tokens).last_hidden_state.float().mean(dim=1)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return normalize(self.projection(self.pool_tokens(tokens)))

    @torch.no_grad()
    def pool_texts(self, texts: Sequence[str]) -> torch.Tensor:
        tokens = self.tokenize_texts(texts)
        pooled_states = torch.empty(len(texts), self.projection.in_features)
        for batch in batch_by_length(tokens, range(len(texts)), 1024):
            pooled_states[batch] = self.pool_tokens(torch.tensor([tokens[i] for i in batch]))
        return pooled_states

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> torch.Tensor:
        return normalize(self.projection(self.pool_texts(texts)))

    @torch.no_grad()
    def initialize_projection(self, texts: Sequence[str], targets: torch.Tensor) -> None:
        """Initialize the projection by ridge regression from `texts` to `targets`."""
        pooled_states = nn.functional.pad(self.pool_texts(texts), (0, 1), value=1)
        solution = torch.linalg.solve(
            pooled_states.T @ pooled_states + 10 * torch.eye(pooled_states.shape[1]), pooled_states.T @ targets
        )
        solution /= solution[:-1].norm(dim=0).mean()
        self.projection.weight[:], self.projection.bias[:] = solution[:-1].T, solution[-1]

    def write_weights(self, writer: ContainerWriter, sample: Sequence[str]) -> None:
        """Quantize and write the network. The texts in `sample` calibrate the range of each layer's activations."""
        modules = {**dict(self.bert.named_children()), "projection": self.projection}
        network, activation_maxima = nn.ModuleDict(modules), {}

        def record_maxima(name: str, module: nn.Module, inputs: tuple[torch.Tensor]) -> None:
            batch_maxima = inputs[0].float().abs().flatten(0, -2).amax(dim=0).numpy()
            activation_maxima[name] = np.maximum(activation_maxima.get(name, 0), batch_maxima)

        with ExitStack() as hooks:
            for name, module in network.named_modules():
                if isinstance(module, nn.Linear):
                    hooks.enter_context(module.register_forward_pre_hook(partial(record_maxima, name)))
            self.encode_texts(sample)
        vocabulary = self.tokenizer.convert_ids_to_tokens(range(len(self.tokenizer)))
        weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        write_encoder(writer, vocabulary, weights, activation_maxima, self.bert.config.num_attention_heads)


@torch.no_grad()
def apply_random_rotation(query_encoder: QueryEncoder, word_encoder: WordEncoder) -> None:
    """Rotate both outputs. Cosines are unchanged, and variances equalize so that one scale fits all dimensions."""
    rotation = torch.linalg.qr(torch.randn(DIMENSIONS, DIMENSIONS, generator=torch.Generator().manual_seed(0))).Q
    for weights in (
        query_encoder.projection.weight.T,
        query_encoder.projection.bias,
        word_encoder.sense_projection,
        word_encoder.surface_projection,
    ):
        weights[:] = weights @ rotation


def batch_by_length(tokens: Sequence[Sequence[int]], indices: Sequence[int], batch_tokens: int) -> list[list[int]]:
    """Group `indices` into batches of equal-length texts, which need no padding, of about `batch_tokens` tokens."""
    buckets = defaultdict(list)
    for i in indices:
        buckets[len(tokens[i])].append(i)
    return [
        bucket[start : start + batch_tokens // length]
        for length, bucket in buckets.items()
        for start in range(0, len(bucket), batch_tokens // length)
    ]
