"""When and where stages run: DVC's graph, Prefect's flows, schedules and workers."""
