/* Builds 64-bit atomic additions from 32-bit ones, for little-endian devices that lack them. The
 * item whose addition wraps the low word carries into the high word, so the sum is right once all
 * items have added. */
#ifndef FV_KERNEL_PORTABLE_ADD64_H
#define FV_KERNEL_PORTABLE_ADD64_H

DEVICE uint32_t high_word_with_carry(uint64_t value, uint32_t old_low)
{
    return (uint32_t)((value + old_low) >> 32);
}

DEVICE void atomic_add_local64(LOCAL uint64_t *sum, uint64_t value)
{
    LOCAL uint32_t *words = (LOCAL uint32_t *)sum;
    const uint32_t high = high_word_with_carry(value, atomic_add_local(words, (uint32_t)value));
    if (high)
        atomic_add_local(words + 1, high);
}

#ifndef NATIVE_ADD_GLOBAL64
DEVICE void atomic_add_global64(GLOBAL uint64_t *sum, uint64_t value)
{
    GLOBAL uint32_t *words = (GLOBAL uint32_t *)sum;
    const uint32_t high = high_word_with_carry(value, atomic_add_global(words, (uint32_t)value));
    if (high)
        atomic_add_global(words + 1, high);
}
#endif

#endif
