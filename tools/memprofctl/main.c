// SPDX-License-Identifier: GPL-2.0
#include <locale.h>

#include "cli/command.h"

int main(int argc, char **argv)
{
	/* Only the character set is the user's: numbers are the same in every locale. */
	setlocale(LC_CTYPE, "");
	return command_dispatch(argc, argv);
}
