/* Motion's row function in 16-bit lanes. Include it at the end of a file that defines
 * blur_columns() and blur_row(). 16 bits suffice unless the picture changes by half its range or
 * more, as at a hard cut; such rows are done again in 32 bits. */

/* Up to this depth, the sum of two differences fits a 16-bit lane. */
enum { MAX_NARROW_DEPTH = 14 };

ALWAYS_INLINE uint32_t row_sad(const MotionRows *rows, int width, int depth, int32_t *line,
                               bool wide)
{
    int16_t *blurred = (int16_t *)line + MOTION_RADIUS;
    if (depth > MAX_NARROW_DEPTH || width < LANES16 ||
        !blur_columns(rows, width, depth, blurred, wide))
        return motion_row_sad(rows, width, depth, line, wide);

    for (int i = 1; i <= MOTION_RADIUS; i++) {
        blurred[-i] = blurred[mirror(-i, width)];
        blurred[width - 1 + i] = blurred[mirror(width - 1 + i, width)];
    }
    return blur_row(blurred - MOTION_RADIUS, width);
}

static uint32_t row_sad_8bit(const MotionRows *rows, int width, int depth, int32_t *line)
{
    return row_sad(rows, width, depth, line, false);
}

static uint32_t row_sad_16bit(const MotionRows *rows, int width, int depth, int32_t *line)
{
    return row_sad(rows, width, depth, line, true);
}
