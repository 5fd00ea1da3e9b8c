"""Gives pytest a plugin that no option, setting or list of plugins names."""
import functools

import countersign_run as run


def attach(config_module):
    get_config = config_module.get_config

    @functools.wraps(get_config)
    def with_plugin(*args, **options):
        config = get_config(*args, **options)
        # pytest has not finished loading when its configuration has, so the plugin waits until now.
        run.load("pytest_plugin").register(config)
        return config

    config_module.get_config = with_plugin
