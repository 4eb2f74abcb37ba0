costumes:
  gardener: { collection: Gardener }
  winter: { collection: Winter }

palettes:
  beet: { SproutBody: SproutBeet }
