// SPDX-License-Identifier: GPL-2.0
/*
 * A page table walk. get_user_page_fast_only() would not do: it refuses the
 * entries that NUMA balancing has marked, which are the very pages of interest.
 */

#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <asm/tlbflush.h>

#include "user_pages.h"

static bool describe(struct memprof_page *page, unsigned long address, unsigned long pfn,
		     unsigned long flags, unsigned int shift)
{
	unsigned long wanted = _PAGE_PRESENT | _PAGE_USER;

	page->phys = PFN_PHYS(pfn) + (address & (BIT(shift) - 1));
	page->shift = shift;
	page->readable = (flags & (wanted | _PAGE_PCD | _PAGE_PWT)) == wanted &&
			 (!(flags & _PAGE_SPECIAL) || is_zero_pfn(pfn));
	return pfn_to_online_page(PHYS_PFN(page->phys));
}

bool memprof_find_page(unsigned long address, struct memprof_page *page)
{
	pgd_t *pgdp, pgd;
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t pmd;
	pte_t pte;

	lockdep_assert_irqs_disabled();
	/* While another mm is loaded, those who free this one's tables do not wait for us. */
	if (address >= TASK_SIZE_MAX || !nmi_uaccess_okay())
		return false;

	pgdp = pgd_offset(current->mm, address);
	pgd = pgdp_get(pgdp);
	if (!pgd_present(pgd))
		return false;
	p4dp = p4d_offset_lockless(pgdp, pgd, address);
	p4d = p4dp_get(p4dp);
	if (!p4d_present(p4d))
		return false;

	pudp = pud_offset_lockless(p4dp, p4d, address);
	pud = pudp_get(pudp);
	if (pud_leaf(pud) && (pud_flags(pud) & (_PAGE_PRESENT | _PAGE_PROTNONE)))
		return describe(page, address, pud_pfn(pud), pud_flags(pud), PUD_SHIFT);
	if (!pud_present(pud))
		return false;

	pmd = pmdp_get_lockless(pmd_offset_lockless(pudp, pud, address));
	if (!pmd_present(pmd))
		return false;
	if (pmd_leaf(pmd))
		return describe(page, address, pmd_pfn(pmd), pmd_flags(pmd), PMD_SHIFT);

	/* x86-64 has no high memory to map, and IRQs off is an RCU read section. */
	pte = ptep_get_lockless(pte_offset_kernel(&pmd, address));
	if (!pte_present(pte))
		return false;
	return describe(page, address, pte_pfn(pte), pte_flags(pte), PAGE_SHIFT);
}
