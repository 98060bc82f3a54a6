"""Character linking across the volumes of a series. A volume never changes an earlier one."""
