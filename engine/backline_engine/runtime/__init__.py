"""What any way of running rules shares: slots, fuel, faults, text and ids."""
