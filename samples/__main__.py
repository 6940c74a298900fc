"""Makes the samples and saves them over the committed files."""

from addon.scene.properties import groups

from . import arena, demo, file

groups.register()
for sample in (demo, arena):
    sample.build()
    file.save(sample.PATH)
