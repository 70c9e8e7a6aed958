"""One module for each docs generator, which turns its settings into `SiteSettings`. `detection` lists them."""
