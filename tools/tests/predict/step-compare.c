// SPDX-License-Identifier: GPL-2.0
/*
 * step-compare exec|marked STEPS COMMAND...
 *
 * Holds the timer engine's interpreter to the real processor. The command is
 * single-stepped from its start, or from the call of getppid() that marks one.
 *
 * Each window's path, addresses and final known registers must be what the
 * processor then does. To learn the processor's own idea of an address, each
 * instruction is also run once on registers that point nowhere, and faults.
 */

#include <elf.h>
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memprof/predict/predict.h"

#define PROBED_SLOTS	(1024 * 1024)
#define GPRS(r) {								\
	&(r)->rax, &(r)->rcx, &(r)->rdx, &(r)->rbx, &(r)->rsp, &(r)->rbp, &(r)->rsi, &(r)->rdi, \
	&(r)->r8, &(r)->r9, &(r)->r10, &(r)->r11, &(r)->r12, &(r)->r13, &(r)->r14, &(r)->r15 }

static pid_t child;
static unsigned long steps, windows, resolved, addresses, faults, wrong;

static unsigned int read_child(struct predict *p, __u64 address, void *to, unsigned int size)
{
	struct iovec local = { to, size }, remote = { (void *)address, size };
	ssize_t got = process_vm_readv(child, &local, 1, &remote, 1, 0);

	return got < 0 ? 0 : got;
}

static void request(enum __ptrace_request what, long address, void *data)
{
	if (ptrace(what, child, address, data))
		err(1, "ptrace(%d)", what);
}

/* Returns the signal that stopped the child, or 0 if it has ended. */
static int resume(enum __ptrace_request how)
{
	int status;

	request(how, 0, NULL);
	if (waitpid(child, &status, 0) != child)
		err(1, "waitpid");
	return WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
}

static void predict_from(struct predict *p, struct user_regs_struct *regs, unsigned int limit)
{
	unsigned long long *gprs[] = GPRS(regs);

	for (int i = 0; i < PREDICT_REGISTERS; i++)
		p->registers[i] = *gprs[i];
	p->ip = regs->rip;
	p->flags = regs->eflags;
	p->fs_base = regs->fs_base;
	p->gs_base = regs->gs_base;
	p->read = read_child;
	memprof_predict(p, limit);
}

static void expect(const char *what, __u64 ip, __u64 predicted, __u64 real)
{
	unsigned char code[15] = {};

	if (predicted == real || ++wrong > 10)
		return;
	read_child(NULL, ip, code, sizeof(code));
	printf("%s: predicted %#llx, real %#llx; code", what, predicted, real);
	for (size_t i = 0; i < sizeof(code); i++)
		printf(" %02x", code[i]);
	putchar('\n');
}

static bool faulted_inside(const struct predict_access *access, __u64 address)
{
	/* A masked vector faults at its first active element. */
	return address - access->address < (access->width ? 1 : 64);
}

/* Runs one instruction on registers that point nowhere, and undoes it. */
static void probe(struct user_regs_struct *real)
{
	static char vectors[1 << 15];
	static __u64 probed[PROBED_SLOTS];
	struct iovec state = { vectors, sizeof(vectors) };
	struct user_regs_struct regs = *real;
	unsigned long long *gprs[] = GPRS(&regs);
	struct predict p;
	siginfo_t info;
	char byte;

	if (probed[real->rip % PROBED_SLOTS] == real->rip)
		return;
	probed[real->rip % PROBED_SLOTS] = real->rip;
	for (int i = 0; i < PREDICT_REGISTERS; i++)
		*gprs[i] = (1ULL << 36) + ((__u64)random() << 6);
	predict_from(&p, &regs, 1);

	/* What is not on the allow-list, or would reach real memory, is not run. */
	if (!p.nr_instructions && !p.nr_accesses)
		return;
	for (unsigned int i = 0; i < p.nr_accesses; i++) {
		if (!p.accesses[i].known || read_child(NULL, p.accesses[i].address, &byte, 1))
			return;
	}

	request(PTRACE_GETREGSET, NT_X86_XSTATE, &state);
	request(PTRACE_SETREGS, 0, &regs);
	if (!resume(PTRACE_SINGLESTEP))
		errx(1, "an instruction killed the command");
	request(PTRACE_GETSIGINFO, 0, &info);
	if (info.si_signo == SIGSEGV && info.si_code != SI_KERNEL) {
		__u64 address = (__u64)info.si_addr;

		faults++;
		if (!p.nr_accesses || (!faulted_inside(&p.accesses[0], address) &&
				       !faulted_inside(&p.accesses[p.nr_accesses - 1], address)))
			expect("fault", real->rip, p.nr_accesses ? p.accesses[0].address : 0,
			       address);
	} else if (info.si_signo == SIGTRAP && p.nr_accesses && p.accesses[0].width) {
		expect("access without a fault", real->rip, p.accesses[0].address, 0);
	}
	request(PTRACE_SETREGS, 0, real);
	request(PTRACE_SETREGSET, NT_X86_XSTATE, &state);
}

/* Compares the window's accesses from *@next on with those of the instruction about to run. */
static void compare_accesses(const struct predict *window, unsigned int *next,
			     struct user_regs_struct *regs)
{
	struct predict now;

	predict_from(&now, regs, 1);
	for (unsigned int i = 0; i < now.nr_accesses && *next < window->nr_accesses; i++) {
		const struct predict_access *access = &window->accesses[(*next)++];

		expect("path", regs->rip, access->ip, regs->rip);
		if (!access->known)
			continue;
		expect("address", regs->rip, access->address, now.accesses[i].address);
		addresses++;
	}
}

static void compare_state(const struct predict *p, struct user_regs_struct *regs, __u64 last_ip)
{
	unsigned long long *gprs[] = GPRS(regs);

	expect("next instruction", last_ip, p->ip, regs->rip);
	expect("flags", last_ip, p->flags & p->known_flags, regs->eflags & p->known_flags);
	for (int i = 0; i < PREDICT_REGISTERS; i++) {
		if (p->known_registers >> i & 1)
			expect("register", last_ip, p->registers[i], *gprs[i]);
	}
}

/* Returns false when the command has ended. */
static bool check_window(void)
{
	/* Short windows show the instruction at fault; long ones, what is carried along. */
	unsigned int limit = random() % 2 ? PREDICT_MAX_INSTRUCTIONS : 1 + random() % 4, next = 0;
	struct user_regs_struct regs;
	struct predict p;
	__u64 last_ip;

	request(PTRACE_GETREGS, 0, &regs);
	predict_from(&p, &regs, limit);
	if (limit == PREDICT_MAX_INSTRUCTIONS) {
		windows++;
		resolved += p.nr_accesses && p.accesses[random() % p.nr_accesses].known;
	}

	for (unsigned int i = 0; i < limit && i <= p.nr_instructions; i++, steps++) {
		last_ip = regs.rip;
		probe(&regs);
		compare_accesses(&p, &next, &regs);
		if (!resume(PTRACE_SINGLESTEP))
			return false;
		request(PTRACE_GETREGS, 0, &regs);
		if (i + 1 == limit && p.nr_instructions == limit)
			compare_state(&p, &regs, last_ip);
	}
	return true;
}

static void run_to_mark(void)
{
	struct user_regs_struct regs;

	do {
		if (!resume(PTRACE_SYSCALL))
			errx(1, "the command never called getppid()");
		request(PTRACE_GETREGS, 0, &regs);
	} while (regs.orig_rax != SYS_getppid || (long)regs.rax < 0);
	/* The first step after a system call only leaves it. */
	resume(PTRACE_SINGLESTEP);
}

int main(int argc, char **argv)
{
	bool alive = true;

	if (argc < 4)
		errx(2, "usage: step-compare exec|marked STEPS COMMAND...");
	child = fork();
	if (!child) {
		/* The kernel rewrites a registered rseq area behind the thread's back. */
		setenv("GLIBC_TUNABLES", "glibc.pthread.rseq=0", 1);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execvp(argv[3], argv + 3);
		err(127, "%s", argv[3]);
	}
	waitpid(child, NULL, 0);
	request(PTRACE_SETOPTIONS, 0, (void *)PTRACE_O_EXITKILL);

	if (!strcmp(argv[1], "marked"))
		run_to_mark();
	while (alive && steps < strtoul(argv[2], NULL, 0))
		alive = check_window();

	printf("steps %lu\naddresses %lu\nfaults %lu\nresolved %lu\nwrong %lu\n", steps, addresses,
	       faults, windows ? 100 * resolved / windows : 0, wrong);
	return wrong != 0;
}
