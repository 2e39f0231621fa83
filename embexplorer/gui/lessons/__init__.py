"""The widgets of a lesson: its card, its two boards, and the player that shows them."""
