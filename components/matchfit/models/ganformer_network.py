"""The three-branch transformer of the PTI-GANFormer paper (Eq. 21-39), as a plain module.

Shapes: B rows, T tokens (the class token first), D = d_model, H heads, M rows in the bank.
"""

import torch
from torch import Tensor, nn


class Tokenizer(nn.Module):
    """One token per feature (Eq. 9, 22), behind a class token that gathers the row."""

    offsets: Tensor

    def __init__(self, n_numbers: int, cardinalities: list[int], d_model: int) -> None:
        super().__init__()
        bound = d_model**-0.5

        def table(n_rows: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(n_rows, d_model).uniform_(-bound, bound))

        self.class_token = table(1)
        self.slopes, self.biases = table(n_numbers), table(n_numbers)
        self.embeddings = table(sum(cardinalities))
        self.register_buffer("offsets", torch.tensor([0, *cardinalities]).cumsum(0)[:-1])
        with torch.no_grad():  # Training may never meet code 0, so it starts neutral.
            self.embeddings[self.offsets] = 0

    def forward(self, numbers: Tensor, codes: Tensor) -> Tensor:
        tokens = [
            self.class_token.expand(len(numbers), 1, -1),
            torch.addcmul(self.biases, numbers[..., None], self.slopes),
            nn.functional.embedding(codes + self.offsets, self.embeddings),
        ]
        return torch.cat(tokens, dim=1)  # (B, T, D)


class Attention(nn.Module):
    """Multi-head attention (Eq. 23-27), in plain products: fused kernels lose at this size."""

    def __init__(self, d_model: int, n_heads: int) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.scale = (d_model // n_heads) ** -0.5
        self.query = nn.Linear(d_model, d_model)
        # Softmax cancels a key bias, and the output layer's bias covers a value bias.
        self.key = nn.Linear(d_model, d_model, bias=False)
        self.value = nn.Linear(d_model, d_model, bias=False)
        self.output = nn.Linear(d_model, d_model)

    def forward(self, x: Tensor, context: Tensor, mask: Tensor | None = None) -> Tensor:
        q, k, v = (
            part.unflatten(-1, (self.n_heads, -1)).transpose(-2, -3)
            for part in (self.query(x) * self.scale, self.key(context), self.value(context))
        )
        scores = q @ k.mT if mask is None else (q @ k.mT).masked_fill(mask, -1e4)
        return self.output((scores.softmax(-1) @ v).transpose(-2, -3).flatten(-2))

    def first_token(self, x: Tensor) -> Tensor:
        """`forward(x, x)[:, 0]`, reordered so that no key or value is computed per token."""
        heads = (self.n_heads, -1)
        q = (self.query(x[:, 0]) * self.scale).unflatten(-1, heads)
        probe = torch.einsum("bhe,hed->bhd", q, self.key.weight.unflatten(0, heads))
        gathered = (probe @ x.mT).softmax(-1) @ x  # (B, H, D)
        v = torch.einsum("bhd,hed->bhe", gathered, self.value.weight.unflatten(0, heads))
        return self.output(v.flatten(-2))


class Block(nn.Module):
    """Pre-norm attention over a row's features, then a feed-forward layer (Eq. 28, 34)."""

    def __init__(self, d_model: int, n_heads: int, d_hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(d_model)
        self.attention = Attention(d_model, n_heads)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(d_model),
            nn.Linear(d_model, d_hidden),
            nn.ReLU(),
            nn.Linear(d_hidden, d_model),
        )

    def forward(self, x: Tensor, last: bool) -> Tensor:
        """(B, T, D) or, from a branch's last block, only the class token: (B, D)."""
        h = self.norm(x)
        x = x[:, 0] + self.attention.first_token(h) if last else x + self.attention(h, h)
        return x + self.feed_forward(x)


class Branch(nn.Module):
    def __init__(self, n_layers: int, d_model: int, n_heads: int, d_hidden: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(d_model, n_heads, d_hidden) for _ in range(n_layers))
        self.norm = nn.LayerNorm(d_model)

    def forward(self, x: Tensor) -> Tensor:
        for depth, block in enumerate(self.blocks, start=1):
            x = block(x, last=depth == len(self.blocks))
        return self.norm(x)  # (B, D)


class GANFormer(nn.Module):
    """Feature-interaction, dual-attention and contextual branches over one tokeniser.

    Intersample attention looks at the other rows of the mini-batch in training, and at the
    memory bank otherwise, so that a row's score never depends on the rows scored with it.
    """

    bank: Tensor  # (M, D): the dual branch's view of real training rows; see `remember`

    def __init__(
        self,
        n_numbers: int,
        cardinalities: list[int],
        n_classes: int,
        d_model: int,
        n_heads: int,
        n_layers: int,
        d_hidden: int,
        dropout: float,
        bank_size: int,
    ) -> None:
        super().__init__()
        self.tokenizer = Tokenizer(n_numbers, cardinalities, d_model)
        self.interaction = Branch(n_layers, d_model, n_heads, d_hidden)
        self.dual = Branch(n_layers, d_model, n_heads, d_hidden)
        self.intersample = Attention(d_model, n_heads)
        self.contextual = Branch(n_layers + 1, d_model, n_heads, d_hidden)
        self.head = nn.Sequential(  # Eq. 38; the softmax of Eq. 39 is left to the caller
            nn.Linear(3 * d_model, d_model),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(d_model, n_classes),
        )
        self.register_buffer("bank", torch.zeros(bank_size, d_model))

    def forward(self, numbers: Tensor, codes: Tensor) -> Tensor:
        tokens = self.tokenizer(numbers, codes)
        if torch.is_autocast_enabled(tokens.device.type):  # Saves a cast around every layer.
            tokens = tokens.to(torch.get_autocast_dtype(tokens.device.type))
        own = self.dual(tokens)  # Eq. 30
        if self.training:
            itself = torch.eye(len(own), dtype=torch.bool, device=own.device)
            others = self.intersample(own, own, mask=itself)  # Eq. 31
        else:
            others = self.intersample(own, self.bank)
        branches = [self.interaction(tokens), own + others, self.contextual(tokens)]  # Eq. 32
        return self.head(torch.cat(branches, dim=1))  # Eq. 37

    @torch.no_grad()
    def remember(self, numbers: Tensor, codes: Tensor) -> None:
        """Fill the bank from M training rows. It goes stale whenever the weights change."""
        self.bank.copy_(self.dual(self.tokenizer(numbers, codes)))
