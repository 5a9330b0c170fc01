/* The text of each command's --help. packaging/man_page.py makes the manual page from the strings
 * that stand on lines of their own. */
#include "command.h"

static const char scoring[] =
    "Usage: fovea -r REFERENCE -d DISTORTED... [flags]\n"
    "Scores encodes against the video that they were made from, with VMAF and other metrics.\n"
    "\n"
    "Subcommands, each with its own --help\n"
    "  fovea report LOG...      make reports and check gates from saved logs\n"
    "  fovea search             find the cheapest setting of an encoder that meets a target\n"
    "\n"
    "Inputs: video files, pictures, Y4M or raw YUV, or pipes of them; - is standard input;\n"
    "        local HLS playlists; numbered pictures, such as shot%04d.png\n"
    "  -r, --reference PATH     the original video\n"
    "  -d, --distorted PATH...  one encode or several; may be repeated\n"
    "      --ladder NAME        group the encodes that follow; each later ladder gets a\n"
    "                           BD-rate against the first\n"
    "      --bitrate RATE       set the bitrate of the encode before it, such as 2500k\n"
    "  -w, --width N            raw YUV needs this flag and the next three\n"
    "  -h, --height N\n"
    "  -p, --pixel_format F     420, 422, 444 or 400; or semi-planar, such as nv12 or p010\n"
    "  -b, --bitdepth N         8 to 16\n"
    "      --frame_skip_ref N   leave out the reference's first N frames\n"
    "      --frame_skip_dist N  leave out each encode's first N frames\n"
    "      --frame_cnt N        stop after N pairs of frames\n"
    "      --start TIME         score from this time of the reference: seconds or H:MM:SS\n"
    "      --duration TIME      score this much of it\n"
    "      --filter-ref CHAIN   pass the reference through FFmpeg's filters, such as bwdif\n"
    "      --filter-dis CHAIN   pass every encode through them\n"
    "      --film-grain on|off  off leaves out the grain that a decoder would synthesise\n"
    "      --conceal            score a damaged stream as a player would show it\n"
    "      --subsample N        score every Nth frame\n"
    "      --align MODE         pair frames by auto (the default), index, time or content\n"
    "      --missing MODE       where an encode lacks frames: auto (the default), skip them,\n"
    "                           or hold its last picture\n"
    "      --size WxH           score both at this size, not at the reference's\n"
    "      --scaler NAME        bicubic (the default), bilinear, lanczos, spline, area,\n"
    "                           gauss or neighbor\n"
    "      --crop auto          find black bars or padding on either input, and cut them off\n"
    "      --crop-ref W:H:X:Y   crop the reference; --crop W:H:X:Y does the same\n"
    "      --crop-dis W:H:X:Y   crop every encode\n"
    "      --stretch            scale even where the aspect ratios differ\n"
    "\n"
    "Scores\n"
    "  -m, --model ITEM:...     a VMAF model: version=V or path=P, and any of name=S,\n"
    "                           disable_clip, enable_transform and METRIC.OPTION=VALUE;\n"
    "                           may be repeated; the default is version=vmaf_v0.6.1\n"
    "      --feature METRIC[=KEY=VALUE:...]\n"
    "                           one more metric, or several as in psnr,ssim; may be repeated\n"
    "  -n, --no_prediction      compute no model's score, and so no VMAF\n"
    "      --aom_ctc V          AOM's common test conditions, v1.0 to v7.0\n"
    "      --nflx_ctc V         Netflix's common test conditions, v1.0\n";

static const char logs[] =
    "\n"
    "Output\n"
    "  -o, --output PATH        write a log in the format that its extension names, such as\n"
    "                           .json, .csv or .html; may be repeated; - is standard output\n"
    "      --xml, --json, --csv, --sub, --html, --markdown, --junit, --encodes-csv\n"
    "                           name the format; without -o, log to standard output\n"
    "      --precision P        1 to 17 digits, max, or legacy (six decimals, the default)\n"
    "  -q, --quiet              print no summary and no progress bar\n";

static const char live_outputs[] =
    "      --verbose            say how the device was chosen and how frames were paired\n"
    "      --map NAME,...       write PNG files that show where the damage is: vmaf,\n"
    "                           ssimulacra2, or another name from --list maps\n"
    "      --map-worst N        map the N worst frames; the default is 3\n"
    "      --map-frames LIST    map these frames, such as 0,120-124\n"
    "      --map-dir FOLDER     write the maps there; the default is maps\n";

static const char gates[] =
    "\n"
    "Gates and comparisons\n"
    "      --fail-under NAME[.POOL]=VALUE\n"
    "                           exit with 3 if a score is lower, as in vmaf=93 or vmaf.p5=85;\n"
    "                           POOL is mean, harmonic_mean, min, max, p1, p5, median, p95,\n"
    "                           p99 or stddev; without it, the mean is judged, or for cvvdp\n"
    "                           and xpsnr the metric's own score for the clip\n"
    "      --fail-over NAME[.POOL]=VALUE\n"
    "                           exit with 3 if a score is higher, as in cambi.p95=5\n"
    "      --min-coverage PERCENT\n"
    "                           exit with 3 if less of the reference is scored; without it,\n"
    "                           gates allow one frame, or 1%, to be missing\n"
    "      --strict             exit with 3 after any warning\n"
    "      --allow CODE,...     exempt these warnings from --strict\n"
    "      --baseline LOG...    show the change since these JSON logs; encodes match by name\n"
    "      --fail-drop NAME[.POOL]=AMOUNT\n"
    "                           exit with 3 if a score is worse than the baseline's by more\n"
    "      --fail-bd-rate [NAME=]PERCENT\n"
    "                           exit with 3 if a ladder's BD-rate is higher, against the\n"
    "                           baseline or else against the first ladder\n"
    "      --mix                accept logs that were scored in different ways\n"
    "      --bd-curve CURVE     pareto (the default) uses each encode that beats all cheaper\n"
    "                           ones; hull uses only those on the convex hull\n"
    "      --bitrate-at NAME[.POOL]=VALUE\n"
    "                           give the bitrate at which each ladder reaches this score\n";

/* The library supplies the names that follow this text. */
static const char backends[] = "\n"
                               "Hardware, which never changes a score\n"
                               "      --backend NAME       a back end; the default is auto\n";

static const char hardware[] =
    "      --device LIST|all    the back end's device, or several, such as 0,2\n"
    "      --decoder KIND       auto, software or hardware\n"
    "      --lanes N            the most parts of one file to decode at once\n"
    "      --decode-memory MIB  the memory for pictures that are decoded ahead\n"
    "      --threads N          the default is one per core; 0 and 1 start no thread\n"
    "      --cpumask BITS       forbid instruction sets: 1 all, 8 AVX2, 16 AVX-512, 64 VNNI\n"
    "      --gpumask N          anything but 0 forbids all GPUs\n"
    "      --no_BACKEND         forbid one GPU back end\n"
    "      --BACKEND_device N   choose a GPU back end and its device\n";

static const char information[] =
    "\n"
    "Information\n"
    "      --list [TOPIC]       models, metrics, options, maps, devices, or a metric's name\n"
    "      --self-test          compare the CPU and the GPUs, or one back end, with plain C\n"
    "      --help\n"
    "  -v, --version\n";

static const char statuses[] =
    "\nExit status: 0 success, 1 usage error, 2 failure, 3 failed gate.\n";

static const char reporting[] =
    "Usage: fovea report LOG... [flags]\n"
    "  Makes reports and checks gates from JSON logs, Fovea's or libvmaf's, without scoring\n"
    "  again. Several logs are merged; - is standard input.\n"
    "\n"
    "      --ladder NAME        group the encodes of the logs that follow\n"
    "      --bitrate RATE       set the bitrate of the log before it, such as 2500k\n";

static const char searching[] =
    "Usage: fovea search -r SOURCE --target NAME=VALUE --encoder NAME [-- FFMPEG_OPTIONS]\n"
    "   or: fovea search -r SOURCE --target NAME=VALUE --range LOW:HIGH -- COMMAND\n"
    "  Finds the cheapest setting of an encoder that meets all targets. COMMAND is run\n"
    "  without a shell, and {input}, {output} and {value} in it are replaced.\n"
    "\n"
    "  -r, --reference PATH     the video to encode\n"
    "      --target NAME[.POOL]=VALUE\n"
    "                           a score must be this good or better; may be repeated\n"
    "      --encoder NAME       vary the CRF of x264, x265, svt-av1, libaom or vp9\n"
    "      --range LOW:HIGH     the values to try; by default all that the encoder takes\n"
    "      --step N             the step between values, such as 0.5; the default is 1\n"
    "      --keep PATH          make the whole encode, check it, and leave it there\n"
    "      --samples N          try values on N short samples, or with 0 on the whole source;\n"
    "                           by default a source over two minutes long gets 8 to 24\n"
    "      --sample-length TIME\n"
    "                           the length of each sample; the default is 5 seconds\n"
    "      --extension EXT      the extension of {output}; by default that of --keep, or mkv\n"
    "      --ffmpeg PATH        the ffmpeg program for --encoder and for cutting samples\n"
    "      --min-coverage PERCENT\n"
    "                           accept encodes that cover only this much of the source\n"
    "  -o, --output PATH        write the answer and all trials as JSON; - is standard output\n"
    "  -q, --quiet              print neither the trials nor the answer\n"
    "      --verbose            print each command before it is run\n"
    "\n"
    "The flags of 'fovea --help' for inputs, scores and hardware say how trials are scored.\n"
    "Exit status: 0 success, 1 usage error, 2 failure, 3 no value meets the targets.\n";

void print_help(void)
{
    printf("%s%s%s%s%s%26s", scoring, logs, live_outputs, gates, backends, "");
    FoveaBackendInfo backend = {sizeof(backend)};
    for (int i = 0; fovea_backend_info(i, &backend) == FOVEA_OK; i++)
        printf("%s %s", i ? "," : "", backend.name);
    printf("\n%s", hardware);
    for (int i = 0; fovea_backend_info(i, &backend) == FOVEA_OK; i++)
        if (backend.gpu)
            printf("%29s--no_%s, --%s_device\n", "", backend.name, backend.name);
    printf("%s%s", information, statuses);
}

void print_report_help(void)
{
    printf("%s%s%s%s", reporting, logs, gates, statuses);
}

void print_search_help(void)
{
    fputs(searching, stdout);
}

Exit answer_subcommand(const char *command, const Flags *flags, void (*print_its_help)(void))
{
    if (flags->action == ACTION_HELP) {
        print_its_help();
        return EXIT_OK;
    }
    FoveaError error;
    fail(&error, "--list, --self-test and --version go without a subcommand");
    return usage_error(command, &error);
}
