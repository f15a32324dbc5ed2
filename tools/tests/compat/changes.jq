# SPDX-License-Identifier: GPL-2.0
# Prints a line for each value of $old[0] that the input has changed or lacks.
# The input may have more keys. An old value of "*" stands for any.

def changes($old; $path):
	if $old == "*" then empty
	elif type != ($old | type) then "\($path): \($old | tojson) became \(tojson)"
	elif type == "object" then
		($old | keys_unsorted[]) as $key |
		if has($key) then .[$key] | changes($old[$key]; "\($path).\($key)")
		else "\($path).\($key) is missing" end
	elif type == "array" then
		if length != ($old | length) then "\($path): \($old | length) items became \(length)"
		else range(length) as $i | .[$i] | changes($old[$i]; "\($path)[\($i)]") end
	elif . == $old then empty
	else "\($path): \($old | tojson) became \(tojson)" end;

input | changes($old[0]; "")
