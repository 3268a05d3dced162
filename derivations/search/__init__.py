"""The search for certificates. Nothing here is trusted: a fault can only lose a proof."""
