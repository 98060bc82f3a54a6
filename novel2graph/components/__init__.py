"""The pipeline components: functions from records to records, with no I/O."""
