"""Small services that know nothing of transforms."""
