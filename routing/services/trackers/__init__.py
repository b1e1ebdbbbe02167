"""What all trackers share: connecting one, its people, and requests made in its comments."""
