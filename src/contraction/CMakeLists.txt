# target_sources(unfray PRIVATE ...)
