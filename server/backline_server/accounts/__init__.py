"""Who a visitor is, and what is remembered of them."""
