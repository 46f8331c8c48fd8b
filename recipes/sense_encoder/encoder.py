"""A mean-pooled transformer that encodes both queries and senses, with two classification heads."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from recipes.sense_encoder.dataset import INFLECTIONS, PARTS_OF_SPEECH

MAX_TOKENS = 48
INFERENCE_BATCH_SIZE = 4096
HEAD_INPUT_SCALE = 20.0  # Gives the components of a unit vector a variance of about 1.


class Encoder(nn.Module):
    def __init__(self, model_name: str) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(model_name)
        self.transformer = AutoModel.from_pretrained(model_name, add_pooling_layer=False, dtype=torch.float32)
        self.part_of_speech_head = nn.Linear(self.transformer.config.hidden_size, len(PARTS_OF_SPEECH))
        self.inflection_head = nn.Linear(self.transformer.config.hidden_size, len(INFLECTIONS))

    @property
    def device(self) -> torch.device:
        return self.transformer.device

    def tokenize_texts(self, texts: Sequence[str]) -> Tensor:
        """Return token ids of shape (len(texts), MAX_TOKENS), padded on the right."""
        backend = self.tokenizer.backend_tokenizer
        backend.enable_truncation(MAX_TOKENS)
        backend.enable_padding(length=MAX_TOKENS, pad_id=self.tokenizer.pad_token_id)
        token_ids = np.array([encoding.ids for encoding in backend.encode_batch_fast(texts)], np.int32)
        return torch.from_numpy(token_ids).to(self.device)

    def forward(self, token_ids: Tensor, batch_size: int) -> Tensor:
        """Return a unit vector for each row of `token_ids`. Rows are batched by length, to minimise padding."""
        lengths, order = (token_ids != self.tokenizer.pad_token_id).sum(1).sort(stable=True)
        sums = []
        for rows, row_lengths in zip(order.split(batch_size), lengths.cpu().split(batch_size), strict=True):
            batch = token_ids[rows, : int(row_lengths[-1])].long()
            mask = batch != self.tokenizer.pad_token_id
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda"):
                states = self.transformer(input_ids=batch, attention_mask=mask).last_hidden_state
            sums.append((states.float() * mask[..., None]).sum(1))
        return nn.functional.normalize(torch.cat(sums)[order.argsort()])

    @torch.no_grad()
    def encode_tokens(self, token_ids: Tensor) -> Tensor:
        """Encode without dropout or gradients. Leaves the module in evaluation mode."""
        return self.eval()(token_ids, INFERENCE_BATCH_SIZE)

    def encode_texts(self, texts: Sequence[str]) -> Tensor:
        return self.encode_tokens(self.tokenize_texts(texts))

    def classify_queries(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """Return the part-of-speech and inflection logits of the target word for each query in `vectors`."""
        inputs = vectors * HEAD_INPUT_SCALE
        return self.part_of_speech_head(inputs), self.inflection_head(inputs)
