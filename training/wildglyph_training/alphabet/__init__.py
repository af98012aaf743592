"""JointFontGAN: a whole alphabet from a few letters."""
