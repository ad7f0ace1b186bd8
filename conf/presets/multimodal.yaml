# A records file such as the PTI-GANFormer paper's, tested on unseen athletes.
study: {preset: multimodal}
split: {by: athlete, folds: 5}
