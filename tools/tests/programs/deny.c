// SPDX-License-Identifier: GPL-2.0
/*
 * deny errno|kill COMMAND...: runs it under a seccomp filter that stops sys_memprof.
 * deny N=ERRNO COMMAND...: only the call's command number N fails, with that errno.
 */
#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <memprof/memprof.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, memprof_syscall_number(), 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 0, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };
	unsigned int command, number;

	if (argc < 3)
		errx(2, "usage: deny errno|kill|N=ERRNO COMMAND...");
	if (!strcmp(argv[1], "kill"))
		code[4].k = SECCOMP_RET_KILL_PROCESS;
	if (sscanf(argv[1], "%u=%u", &command, &number) == 2) {
		code[3] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, command, 0, 1);
		code[4].k = SECCOMP_RET_ERRNO | number;
	}
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		err(1, "seccomp");
	execvp(argv[2], argv + 2);
	err(127, "%s", argv[2]);
}
