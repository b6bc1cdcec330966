"""What any way of running rules shares: slots, fuel, faults, the log and ids."""
