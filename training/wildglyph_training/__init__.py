"""Shape-Matching GAN++ on compact networks. docs/method.md explains the stages."""
