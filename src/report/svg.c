// Charts. Places are percentages of the plot, so it fills any width while its labels keep their
// size.
#include "report/page.h"

#include <math.h>

typedef struct {
    const Chart *chart;
    double low, high, step; // Of the y axis.
    int slots;              // Along the x axis.
} Scale;

static Scale scale_for(const Chart *chart) {
    Scale scale = {.chart = chart, .step = 1, .slots = MAX(chart->x_labels.count, 1)};
    EACH (series, chart->series) {
        EACH (point, series->points) {
            scale.low = MIN(scale.low, point->y);
            scale.high = MAX(scale.high, point->y);
        }
    }
    double span = MAX(scale.high - scale.low, 1e-6);
    while (scale.step * 5 < span)
        scale.step *= 10;
    while (scale.step / 2 >= span)
        scale.step /= 10;
    // From a power of ten, come down to a step that gives between two and five lines.
    if (scale.step >= span)
        scale.step /= 5;
    else if (scale.step * 2.5 >= span)
        scale.step /= 2;
    scale.low = floor(scale.low / scale.step) * scale.step;
    scale.high = MAX(ceil(scale.high / scale.step - 1e-9) * scale.step, scale.low + scale.step);
    return scale;
}

static double across(const Scale *scale, double x) {
    if (scale->chart->kind == CHART_COLUMNS || scale->slots == 1)
        return 100 * (x + 0.5) / scale->slots;
    return 100 * x / (scale->slots - 1);
}

static double down(const Scale *scale, double y) {
    return 100 * (scale->high - y) / (scale->high - scale->low);
}

static const char *axis_label(Page *page, const Chart *chart, double y) {
    if (chart->percentages) return text_format(&page->scratch, "%.4g%%", 100 * y);
    return fabs(y) >= 1000 && fabs(y) < 1e6 ? text_grouped(&page->scratch, llround(y))
                                            : text_format(&page->scratch, "%.4g", y);
}

static void draw_axes(Page *page, const Scale *scale) {
    enum { ROOM_FOR_CHARACTERS = 36 };
    const Chart *chart = scale->chart;
    for (int tick = 0; tick <= (int)lround((scale->high - scale->low) / scale->step); tick++) {
        double y = scale->low + tick * scale->step;
        double at = down(scale, y);
        buffer_format(&page->out,
                      "<line class=\"grid\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/><text "
                      "x=\"-6\" y=\"%.2f%%\" dy=\"4\" text-anchor=\"end\">%s</text>\n",
                      at, at, at, axis_label(page, chart, y));
    }
    int widest = 1;
    EACH (label, chart->x_labels)
        widest = MAX(widest, text_width(page, *label));
    for (int i = 0, every = 1 + (scale->slots - 1) * (MIN(widest, 16) + 1) / ROOM_FOR_CHARACTERS;
         i < chart->x_labels.count; i += every) {
        buffer_format(&page->out,
                      "<text x=\"%.2f%%\" y=\"100%%\" dy=\"18\" text-anchor=\"middle\">",
                      across(scale, i));
        add_html(page, chart->x_labels.items[i]);
        buffer_add(&page->out, "</text>\n");
    }
    buffer_add(&page->out, "<text x=\"50%\" y=\"100%\" dy=\"36\" text-anchor=\"middle\">");
    add_html(page, chart->x_title);
    buffer_add(&page->out, "</text>\n");
}

static void draw_columns(Page *page, const Scale *scale, int index) {
    double width = 80.0 / scale->slots / scale->chart->series.count;
    EACH (point, scale->chart->series.items[index].points) {
        double top = down(scale, MAX(point->y, 0));
        double left = across(scale, point->x) - 40.0 / scale->slots + index * width;
        buffer_format(&page->out,
                      "<rect x=\"%.2f%%\" y=\"%.2f%%\" width=\"%.2f%%\" height=\"%.2f%%\"/>", left,
                      top, width, down(scale, MIN(point->y, 0)) - top);
    }
}

// Each series has its own dashes as well as its own colour, for printing in black.
static void draw_line(Page *page, const Scale *scale, int index) {
    enum { MOST_MARKED = 40 };
    static const char *const dashes[] = {"none", "7 4", "2 3", "10 3 2 3"};
    const Series *series = &scale->chart->series.items[index];
    buffer_format(&page->out,
                  "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><polyline "
                  "fill=\"none\" stroke=\"var(--s%d)\" stroke-width=\"2\" stroke-dasharray=\"%s\" "
                  "vector-effect=\"non-scaling-stroke\" points=\"",
                  index, dashes[index % LENGTH(dashes)]);
    EACH (point, series->points)
        buffer_format(&page->out, "%.2f,%.2f ", across(scale, point->x), down(scale, point->y));
    buffer_add(&page->out, "\"/></svg>");
    for (int i = 0; i < series->points.count && series->points.count <= MOST_MARKED; i++) {
        buffer_format(&page->out, "<circle cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"3\"/>",
                      across(scale, series->points.items[i].x),
                      down(scale, series->points.items[i].y));
    }
}

void draw_chart(Page *page, const Chart *chart) {
    Scale scale = scale_for(chart);
    int count = MIN(chart->series.count, MOST_SERIES);
    buffer_add(&page->out, "<figure><figcaption><span class=\"strong\">");
    add_html(page, chart->title);
    buffer_add(&page->out, "</span>");
    for (int i = 0; i < count && *chart->series.items[i].name; i++) {
        buffer_format(&page->out,
                      "<span><svg aria-hidden=\"true\"><rect width=\"100%%\" height=\"100%%\" "
                      "rx=\"2\" fill=\"var(--s%d)\"/></svg>",
                      i);
        add_html(page, chart->series.items[i].name);
        buffer_add(&page->out, "</span>");
    }
    buffer_add(&page->out, "</figcaption>\n<svg role=\"img\" aria-label=\"");
    add_html(page, chart->title);
    buffer_add(&page->out, "\">\n");
    draw_axes(page, &scale);
    for (int i = 0; i < count; i++) {
        buffer_format(&page->out, "<g fill=\"var(--s%d)\">", i);
        (chart->kind == CHART_COLUMNS ? draw_columns : draw_line)(page, &scale, i);
        buffer_add(&page->out, "</g>\n");
    }
    buffer_add(&page->out, "</svg></figure>\n");
}
