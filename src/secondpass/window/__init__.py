"""The live scoring window: qualifying, queues, monitoring and final scores."""
