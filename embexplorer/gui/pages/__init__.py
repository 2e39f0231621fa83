"""The pages that the page bar switches between: Explore, Corpus and Compare."""
