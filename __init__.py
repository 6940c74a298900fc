"""Blender looks for this file beside the manifest. The imports are late so that tools can load it outside Blender."""


def register() -> None:
    from .addon import extension

    extension.register()


def unregister() -> None:
    from .addon import extension

    extension.unregister()
