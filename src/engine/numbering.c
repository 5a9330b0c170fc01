/* Frame numbers are kept in a score table, since that is sparse and safe to share among threads. */
#include "engine/numbering.h"

#include <assert.h>

#include "util/common.h"

enum { NUMBER_BY_POSITION, POSITION_BY_NUMBER }; /* the table's columns */

void fv_numbering_free(Numbering *numbering)
{
    fovea_scores_destroy(&numbering->table);
}

static FoveaStatus create_table(Numbering *numbering)
{
    if (!numbering->table && !(numbering->table = fovea_scores_create(1)))
        return FOVEA_ERR_MEMORY;
    TRY(fovea_scores_add_column(numbering->table, "number", NULL));
    TRY(fovea_scores_add_column(numbering->table, "position", NULL));
    return FOVEA_OK;
}

FoveaStatus fv_number_next_frame(Numbering *numbering, int64_t number)
{
    const int64_t position = numbering->count;
    if (number == position && numbering->plain_frames >= position) {
        numbering->plain_frames = position + 1;
        return FOVEA_OK;
    }
    if (numbering->plain_frames > position)
        numbering->plain_frames = position;
    TRY(create_table(numbering));
    TRY(fovea_scores_set(numbering->table, POSITION_BY_NUMBER, number, (double)position));
    return fovea_scores_set(numbering->table, NUMBER_BY_POSITION, position, (double)number);
}

void fv_numbering_advance(Numbering *numbering)
{
    numbering->count++;
}

/* -1 if the cell is empty. */
static int64_t look_up(const Numbering *numbering, int column, int64_t row)
{
    double value = -1;
    if (numbering->table)
        fovea_scores_get(numbering->table, column, row, &value);
    return (int64_t)value;
}

int64_t fv_frame_number(const Numbering *numbering, int64_t position)
{
    if (position < numbering->plain_frames)
        return position;
    const int64_t number = look_up(numbering, NUMBER_BY_POSITION, position);
    assert(number >= 0);
    return number;
}

int64_t fv_following_number(const Numbering *numbering)
{
    return numbering->count ? fv_frame_number(numbering, numbering->count - 1) + 1 : 0;
}

bool fv_number_is_taken(const Numbering *numbering, int64_t number)
{
    int64_t position = number;
    if (number >= numbering->plain_frames)
        position = look_up(numbering, POSITION_BY_NUMBER, number);
    return position >= 0 && position < numbering->count &&
           fv_frame_number(numbering, position) == number;
}
