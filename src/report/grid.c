/* A table whose columns are as wide as their cells, for a terminal or as Markdown. */
#include <stdio.h>

#include "report/summary.h"
#include "util/text.h"

static int count_characters(const char *text)
{
    int characters = 0;
    for (; *text; text++)
        characters += (*text & 0xC0) != 0x80;
    return characters;
}

static void add_cell(Grid *grid, const char *text, bool number)
{
    char *copy = NULL;
    if (fv_grow(&grid->cells, grid->count, sizeof(Cell)))
        copy = strdup(text);
    if (copy)
        grid->cells[grid->count++] = (Cell){copy, grid->next_column++, number};
    else
        writer_fail(grid->out, FOVEA_ERR_MEMORY);
    if (grid->next_column > grid->columns)
        grid->columns = grid->next_column;
}

void fv_text_cell(Grid *grid, const char *text)
{
    add_cell(grid, text, false);
}

void fv_number_cell(Grid *grid, const char *format, ...)
{
    char text[400];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    add_cell(grid, text, true);
}

void fv_score_cell(Grid *grid, double value, int decimals)
{
    if (grid->out->precision)
        fv_number_cell(grid, "%.*g", grid->out->precision, value);
    else
        fv_number_cell(grid, "%.*f", decimals, value);
}

static bool ends_row(const Grid *grid, size_t index)
{
    return index + 1 == grid->count || grid->cells[index + 1].column == 0;
}

static void put_spaces(Writer *out, int count)
{
    for (int i = 0; i < count; i++)
        put(out, " ");
}

static void put_for_terminal(const Grid *grid, int *widths)
{
    for (size_t i = 0; i < grid->count; i++) {
        const Cell *cell = &grid->cells[i];
        const int least = cell->number ? grid->least_number_width : 0;
        const int characters = count_characters(cell->text);
        const int width = characters > least ? characters : least;
        if (width > widths[cell->column])
            widths[cell->column] = width;
    }
    int spaces = 0; /* are written only before a cell, so that no line ends with them */
    for (size_t i = 0; i < grid->count; i++) {
        const Cell *cell = &grid->cells[i];
        const int padding = widths[cell->column] - count_characters(cell->text);
        spaces += cell->number ? padding : 0;
        if (*cell->text) {
            put_spaces(grid->out, spaces);
            put_plain(grid->out, cell->text);
            spaces = 0;
        }
        spaces += 2 + (cell->number ? 0 : padding);
        if (ends_row(grid, i)) {
            put(grid->out, "\n");
            spaces = 0;
        }
    }
}

static void put_as_markdown(const Grid *grid)
{
    Writer *out = grid->out;
    put(out, "\n");
    for (size_t i = 0; i < grid->count; i++) {
        put(out, "| ");
        put_plain(out, grid->cells[i].text);
        put(out, ends_row(grid, i) ? " |\n" : " ");
        const bool in_first_row = (size_t)grid->cells[i].column == i;
        if (!in_first_row || !ends_row(grid, i))
            continue;
        for (size_t heading = 0; heading <= i; heading++)
            put(out, grid->cells[heading].number ? "|--:" : "|---");
        put(out, "|\n");
    }
    put(out, "\n");
}

void fv_put_grid(Grid *grid)
{
    int *widths = calloc((size_t)grid->columns + 1, sizeof(*widths));
    if (!widths)
        writer_fail(grid->out, FOVEA_ERR_MEMORY);
    else if (grid->out->markdown)
        put_as_markdown(grid);
    else
        put_for_terminal(grid, widths);
    free(widths);
    for (size_t i = 0; i < grid->count; i++)
        free(grid->cells[i].text);
    free(grid->cells);
}
