"""The C API of include/fovea as ctypes sees it. The tests hold all of it against the headers."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_ssize_t,
    c_uint,
    c_uint64,
    c_void_p,
    sizeof,
)
from typing import Any, ClassVar

OK = 0
MATRIX_RGB = 256
NO_SAMPLES, ALL_DEVICES = -1, -1
ERR_ARGUMENT, ERR_IO, ERR_DATA, ERR_STATE = -1, -3, -4, -8

# Enumerations, in the order of their values.
LAYOUTS = ("420", "422", "444", "400")
ALIGNMENTS = ("auto", "index", "time", "content")
MISSING = ("auto", "skip", "hold")
DECODERS = ("auto", "software", "hardware")
LOG_FORMATS = ("xml", "json", "csv", "sub", "html", "summary", "markdown", "junit", "encodes_csv")
CHECKS = ("under", "over", "coverage", "warnings", "drop", "bd_rate")
CURVES = ("pareto", "hull")

Release = CFUNCTYPE(None, c_void_p)
OnProgress = CFUNCTYPE(c_bool, c_void_p, c_void_p)
OnWarning = CFUNCTYPE(None, c_void_p, c_void_p)
Write = CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)


def _ints(names: str) -> list[tuple[str, type[c_int]]]:
    return [(name, c_int) for name in names.split()]


def _texts(names: str) -> list[tuple[str, type[c_char_p]]]:
    return [(name, c_char_p) for name in names.split()]


def _doubles(names: str) -> list[tuple[str, type[c_double]]]:
    return [(name, c_double) for name in names.split()]


def _pointers(names: str) -> list[tuple[str, type[c_void_p]]]:
    return [(name, c_void_p) for name in names.split()]


class Sized(Structure):
    """A struct that may grow, and so tells the library how large the caller's is."""

    _fields_: ClassVar[Any] = (("struct_size", c_size_t),)

    def __init__(self, **fields: Any) -> None:
        super().__init__(struct_size=sizeof(self), **fields)


class Error(Structure):
    _fields_ = (("message", c_char * 1024),)


class Warning(Structure):
    _fields_ = _texts("code message")


class Option(Structure):
    _fields_ = _texts("key value")


class Format(Structure):
    _fields_ = _ints("width height depth layout")


class Ratio(Structure):
    _fields_ = _ints("num den")


class Reach(Structure):
    _fields_ = _ints("before after")


class Colour(Structure):
    _fields_ = _ints("primaries transfer matrix range siting")


class Picture(Sized):
    _fields_ = (
        ("format", Format),
        *_ints("memory packing"),
        ("data", c_void_p * 3),
        ("stride", c_ssize_t * 3),
        ("release", Release),
        ("opaque", c_void_p),
        ("id", c_uint64),
        ("colour", Colour),
        ("time", c_double),
        ("frame_rate", Ratio),
        ("fence", c_void_p),
    )


class MapInfo(Sized):
    _fields_ = (*_texts("name metric output help unit"), ("peak", c_double))


class MapClip(Sized):
    _fields_ = (
        ("references", POINTER(POINTER(Picture))),
        ("distorted", POINTER(POINTER(Picture))),
        *_ints("count index"),
    )


class Params(Sized):
    _fields_ = (
        *_texts("backend forbidden_backends"),
        ("device", c_int),
        ("device_context", c_void_p),
        ("threads", c_int),
        ("subsample", c_uint),
        ("cpu_mask", c_uint),
        ("expected_frames", c_int64),
        *_pointers("on_warning opaque sibling engine"),
    )


class EngineParams(Sized):
    _fields_ = _ints("threads")


class Placement(Sized):
    _fields_ = _texts("metric suffix backend device options")


class DeviceInfo(Sized):
    _fields_ = (("backend", c_char_p), ("index", c_int), ("gpu", c_bool), ("name", c_char * 128))


class ModelParams(Sized):
    _fields_ = (
        *_texts("version path text"),
        ("text_size", c_size_t),
        ("name", c_char_p),
        ("disable_clip", c_bool),
        ("enable_transform", c_bool),
    )


class ModelInfo(Structure):
    _fields_ = _texts("label source path sha256")


class Crop(Structure):
    _fields_ = _ints("width height x y")


class Input(Sized):
    _fields_ = (
        ("path", c_char_p),
        ("raw_format", Format),
        ("skip", c_int64),
        ("raw_packing", c_int),
        ("crop", Crop),
        ("filter", c_char_p),
        ("conceal", c_bool),
        ("no_film_grain", c_bool),
    )


class Step(Structure):
    _fields_ = _texts("name detail")


class InputInfo(Structure):
    _fields_ = (
        *_texts("path container"),
        ("format", Format),
        ("frame_rate", Ratio),
        ("interlaced", c_bool),
        ("frames", c_int64),
        ("skip", c_int64),
        ("codec", c_char_p),
        ("bytes", c_int64),
        ("duration", c_double),
        ("bitrate", c_double),
        ("steps", POINTER(Step)),
        ("step_count", c_int),
        ("pairing", c_char_p),
        *_texts("range matrix primaries transfer field_order film_grain"),
        ("track", c_int),
        ("decoder", c_char_p),
    )


class Progress(Structure):
    _fields_ = (("frames", c_int64), ("expected_frames", c_int64), ("seconds", c_double))


class JobParams(Sized):
    _fields_ = (
        ("reference", POINTER(Input)),
        ("encodes", POINTER(POINTER(Input))),
        ("encode_count", c_int),
        ("context", POINTER(Params)),
        ("frame_limit", c_int64),
        ("match_depth", c_bool),
        ("on_progress", OnProgress),
        ("opaque", c_void_p),
        ("align", c_int),
        ("scaler", c_char_p),
        *_ints("width height"),
        ("crop", Crop),
        ("auto_crop", c_bool),
        ("as_is", c_bool),
        ("first_pair", c_int64),
        ("stretch", c_bool),
        ("start", c_double),
        ("duration", c_double),
        *_ints("missing decoder lanes"),
        ("decode_memory", c_int64),
        ("devices", POINTER(c_int)),
        ("device_count", c_int),
        ("range_is_checked", c_bool),
    )


class Pair(Sized):
    _fields_ = (("time", c_double), ("reference_frame", c_int64), ("distorted_frame", c_int64))


class FrameRange(Structure):
    _fields_ = (("first", c_int64), ("last", c_int64))


class FrameSet(Structure):
    _fields_ = (("count", c_int64), ("ranges", POINTER(FrameRange)), ("range_count", c_int64))


class Coverage(Structure):
    _fields_ = (
        ("reference_frames", c_int64),
        ("covered_frames", c_int64),
        ("held", FrameSet),
        ("missing", FrameSet),
        ("extra", FrameSet),
    )


class Run(Sized):
    _fields_ = (
        ("context", c_void_p),
        ("reference", POINTER(InputInfo)),
        ("distorted", POINTER(InputInfo)),
        ("models", POINTER(c_void_p)),
        ("model_count", c_int),
        ("warnings", POINTER(Warning)),
        ("warning_count", c_int),
        ("job", c_void_p),
        ("encode", c_int),
        ("scores", c_void_p),
        ("ladder", c_char_p),
        ("placements", POINTER(POINTER(Placement))),
        ("placement_count", c_int),
        ("pairs", POINTER(Pair)),
        ("pair_count", c_int64),
        ("notes", POINTER(Warning)),
        ("note_count", c_int),
        ("coverage", POINTER(Coverage)),
        ("format", POINTER(Format)),
        ("incomplete", c_char_p),
        ("bitrate", c_double),
        ("model_records", c_void_p),
        ("model_record_count", c_int),
        ("stills_from_files", c_bool),
    )


class ReportParams(Sized):
    _fields_ = (
        *_ints("format precision"),
        ("version", c_char_p),
        *_ints("width height"),
        ("fps", c_double),
        ("incomplete", c_char_p),
        ("run", POINTER(Run)),
        ("runs", POINTER(POINTER(Run))),
        ("run_count", c_int),
        ("main_scores", c_void_p),
        ("main_score_count", c_int),
        ("gates", c_void_p),
        ("gate_count", c_int),
        ("criteria", c_void_p),
        ("baseline", POINTER(POINTER(Run))),
        *_ints("baseline_count curve"),
        ("mix", c_bool),
    )


class Verdict(Sized):
    _fields_ = (
        ("check", c_int),
        ("score", c_char_p),
        ("pooling", c_int),
        *_doubles("limit value"),
        ("passed", c_bool),
        ("reason", c_char * 512),
        ("name", c_char * 256),
        ("ladder", c_char_p),
    )


class BdRate(Sized):
    _fields_ = (
        *_texts("anchor ladder"),
        *_doubles("percent low high overlap"),
        ("note", c_char * 512),
    )


class RungMark(Structure):
    _fields_ = _ints("place dominated_by")


class Crossing(Sized):
    _fields_ = (
        ("score", c_char_p),
        ("pooling", c_int),
        *_doubles("value bitrate"),
        ("note", c_char * 512),
    )


class Change(Sized):
    _fields_ = (
        *_doubles("before after bitrate_percent"),
        ("comparable", c_bool),
        ("note", c_char * 512),
    )


class LogParams(Sized):
    _fields_ = (
        *_texts("path text"),
        ("text_size", c_size_t),
        ("ladder", c_char_p),
        ("bitrate", c_double),
        ("mix", c_bool),
        ("stills", c_bool),
    )


class SearchParams(Sized):
    _fields_ = (
        ("job", POINTER(JobParams)),
        ("criteria", c_void_p),
        ("encoder", c_char_p),
        ("command", POINTER(c_char_p)),
        ("ffmpeg", c_char_p),
        *_doubles("low high step"),
        ("samples", c_int),
        ("sample_seconds", c_double),
        *_texts("extension keep"),
    )


class SearchTask(Structure):
    _fields_ = (
        ("activity", c_char_p),
        ("command", POINTER(c_char_p)),
        ("command_log", c_char_p),
        ("job", POINTER(JobParams)),
    )


class ColumnInfo(Sized):
    _fields_ = (*_texts("metric output"), *_ints("direction main_place"), ("requested", c_bool))


class Overload(Structure):
    _fields_ = _texts("metric key value")


class ModelRequest(Structure):
    _fields_ = (
        ("params", POINTER(ModelParams)),
        ("overloads", POINTER(Overload)),
        ("overload_count", c_int),
    )


class MetricRequest(Structure):
    _fields_ = (("name", c_char_p), ("options", POINTER(Option)), ("option_count", c_int))


_Handle = c_void_p
_Out = POINTER(c_void_p)
_Error = POINTER(Error)
_Double = POINTER(c_double)
_Set = POINTER(ReportParams)

# Each function's result, then its arguments.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "fovea_version": (c_char_p,),
    "fovea_open": (c_int, _Out, POINTER(Params), _Error),
    "fovea_close": (None, _Out),
    "fovea_error": (c_char_p, _Handle),
    "fovea_add_model": (c_int, _Handle, _Handle),
    "fovea_add_metric": (c_int, _Handle, c_char_p, POINTER(Option), c_size_t),
    "fovea_reach": (Reach, _Handle, Ratio),
    "fovea_send": (c_int, _Handle, POINTER(Picture), POINTER(Picture)),
    "fovea_flush": (c_int, _Handle),
    "fovea_scores": (_Handle, _Handle),
    "fovea_warning": (c_int, _Handle, c_int, POINTER(Warning)),
    "fovea_get_note": (c_int, _Handle, c_int, POINTER(Warning)),
    "fovea_placement": (c_int, _Handle, c_int, POINTER(Placement)),
    "fovea_plane_width": (c_int, POINTER(Format), c_int),
    "fovea_plane_height": (c_int, POINTER(Format), c_int),
    "fovea_map_info": (c_int, c_int, POINTER(MapInfo)),
    "fovea_map_find": (c_int, c_char_p, POINTER(MapInfo), _Error),
    "fovea_map_pictures": (c_int, _Handle, c_char_p, POINTER(MapClip), c_void_p, _Error),
    "fovea_map_worst_frames": (c_int, _Handle, c_char_p, POINTER(c_int64), c_int),
    "fovea_map_paint": (None, c_void_p, c_size_t, c_double, c_void_p),
    "fovea_map_save": (c_int, c_char_p, c_void_p, c_int, c_int, c_char_p, c_char_p, _Error),
    "fovea_job_map": (c_int, _Handle, c_int, c_int64, c_char_p, c_void_p, _Error),
    "fovea_model_open": (c_int, _Out, POINTER(ModelParams), _Error),
    "fovea_model_close": (None, _Out),
    "fovea_model_overload": (c_int, _Handle, c_char_p, c_char_p, c_char_p),
    "fovea_model_info": (POINTER(ModelInfo), _Handle),
    "fovea_request_create": (_Handle,),
    "fovea_request_destroy": (None, _Out),
    "fovea_request_add_model": (c_int, _Handle, c_char_p, _Error),
    "fovea_request_add_metric": (c_int, _Handle, c_char_p, _Error),
    "fovea_request_model": (POINTER(ModelRequest), _Handle, c_int),
    "fovea_request_metric": (POINTER(MetricRequest), _Handle, c_int),
    "fovea_pooling_name": (c_char_p, c_int),
    "fovea_scores_create": (_Handle, c_uint),
    "fovea_scores_destroy": (None, _Out),
    "fovea_scores_subsample": (c_uint, _Handle),
    "fovea_scores_add_column": (c_int, _Handle, c_char_p, c_char_p),
    "fovea_scores_columns": (c_int, _Handle),
    "fovea_scores_name": (c_char_p, _Handle, c_int),
    "fovea_scores_column_info": (c_int, _Handle, c_int, POINTER(ColumnInfo)),
    "fovea_scores_describe": (c_int, _Handle, c_int, POINTER(ColumnInfo)),
    "fovea_scores_main": (c_char_p, _Handle, c_int),
    "fovea_scores_write": (c_int, _Handle, c_int, _Double, c_int64),
    "fovea_scores_read": (c_int64, _Handle, c_int, _Double, c_int64),
    "fovea_scores_pool": (c_int, _Handle, c_int, c_int, c_int64, c_int64, _Double),
    "fovea_scores_set_aggregate": (c_int, _Handle, c_char_p, c_double),
    "fovea_scores_summarise": (c_int, _Handle, POINTER(Format), c_int64),
    "fovea_scores_aggregate": (c_char_p, _Handle, c_int, _Double),
    "fovea_job_open": (c_int, _Out, POINTER(JobParams), _Error),
    "fovea_job_close": (None, _Out),
    "fovea_job_context": (_Handle, _Handle, c_int),
    "fovea_job_reference": (POINTER(InputInfo), _Handle, c_int),
    "fovea_job_encode": (POINTER(InputInfo), _Handle, c_int),
    "fovea_job_format": (POINTER(Format), _Handle, c_int),
    "fovea_job_run": (c_int, _Handle, _Error),
    "fovea_job_cancel": (None, _Handle),
    "fovea_job_progress": (POINTER(Progress), _Handle),
    "fovea_job_pair": (c_int, _Handle, c_int, c_int64, POINTER(Pair)),
    "fovea_job_coverage": (POINTER(Coverage), _Handle, c_int),
    "fovea_job_status": (c_int, _Handle, c_int, _Error),
    "fovea_core_count": (c_int,),
    "fovea_engine_open": (c_int, _Out, POINTER(EngineParams), _Error),
    "fovea_engine_close": (None, _Out),
    "fovea_set_trace": (None, _Handle, OnWarning, c_void_p),
    "fovea_add_model_features": (c_int, _Handle, _Handle),
    "fovea_request_add_preset": (c_int, _Handle, c_char_p, c_char_p, _Error),
    "fovea_request_name_models": (None, _Handle),
    "fovea_request_matches_depth": (c_bool, _Handle),
    "fovea_scores_find": (c_int, _Handle, c_char_p),
    "fovea_scores_frames": (c_int64, _Handle),
    "fovea_criteria_create": (_Handle,),
    "fovea_criteria_destroy": (None, _Out),
    "fovea_criteria_add_gate": (c_int, _Handle, c_int, c_char_p, _Error),
    "fovea_criteria_add_target": (c_int, _Handle, c_char_p, _Error),
    "fovea_criteria_set_min_coverage": (c_int, _Handle, c_double, _Error),
    "fovea_criteria_set_strict": (None, _Handle, c_bool),
    "fovea_criteria_allow": (c_int, _Handle, c_char_p, _Error),
    "fovea_criteria_check_names": (c_int, _Handle, _Handle, _Error),
    "fovea_criteria_request_metrics": (c_int, _Handle, _Handle, _Error),
    "fovea_covers_enough": (c_bool, _Handle, POINTER(Coverage)),
    "fovea_judge_encode": (c_int, _Set, c_int, c_int, POINTER(Verdict)),
    "fovea_judge_ladders": (c_int, _Set, c_int, POINTER(Verdict)),
    "fovea_passes": (c_bool, _Set),
    "fovea_smallest_passing": (c_int, _Set, c_int),
    "fovea_place_name": (c_char_p, c_int),
    "fovea_mark_rungs": (c_int, _Set, c_char_p, POINTER(RungMark)),
    "fovea_anchor_bd_rate": (c_int, _Set, c_char_p, c_int, POINTER(BdRate)),
    "fovea_baseline_bd_rate": (c_int, _Set, c_char_p, c_int, POINTER(BdRate)),
    "fovea_bitrate_at": (c_int, _Set, c_int, c_int, POINTER(Crossing)),
    "fovea_clip_score": (c_char_p, _Set, c_char_p),
    "fovea_change": (c_int, _Set, c_int, c_char_p, c_int, POINTER(Change)),
    "fovea_device_info": (c_int, c_int, POINTER(DeviceInfo)),
    "fovea_logs_create": (_Handle,),
    "fovea_logs_destroy": (None, _Out),
    "fovea_logs_add": (c_int, _Handle, POINTER(LogParams), _Error),
    "fovea_logs_report": (None, _Handle, _Set),
    "fovea_search_open": (c_int, _Out, POINTER(SearchParams), _Error),
    "fovea_search_close": (None, _Out),
    "fovea_search_next": (c_int, _Handle, POINTER(POINTER(SearchTask)), _Error),
    "fovea_search_ran": (c_int, _Handle, c_int, _Error),
    "fovea_search_scored": (c_int, _Handle, POINTER(Run), _Error),
    "fovea_search_write": (c_int, _Handle, _Set, Write, c_void_p, _Error),
    "fovea_report_write": (c_int, _Handle, _Set, Write, c_void_p, _Error),
    "fovea_report_format": (c_bool, c_char_p, POINTER(c_int)),
    "fovea_report_save": (c_int, _Handle, POINTER(ReportParams), c_char_p, _Error),
    "fovea_report_check": (c_int, c_char_p, _Error),
}
