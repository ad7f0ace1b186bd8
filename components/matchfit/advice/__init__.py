"""From a risk to reasons and a bounded action. A what-if is the model's response, not a cause."""
