"""Makes the samples and saves them over the committed files."""

from addon.scene import properties

from . import arena, demo, file

properties.register()
for sample in (demo, arena):
    sample.build()
    file.save(sample.PATH)
