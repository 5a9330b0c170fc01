/* The parts of messages that depend on how Fovea was installed. */
#ifndef FV_UTIL_ADVICE_H
#define FV_UTIL_ADVICE_H

#include "util/installation.h"

/* Whether the user has no source tree, and so cannot follow advice to build again. */
#define FV_PREBUILT (FV_INSTALLED_BY_DEB || FV_INSTALLED_BY_DOWNLOAD)

#if FV_INSTALLED_BY_MAKE
#define ADVICE_ON_MODELS "get github.com/Netflix/vmaf and run make MODELS=vmaf/model"
#else
#define ADVICE_ON_MODELS "get github.com/Netflix/vmaf and set FOVEA_MODEL_PATH=vmaf/model"
#endif

#if FV_INSTALLED_BY_MAKE
#define ADVICE_ON_FFMPEG "install FFmpeg's development packages and rebuild"
#elif FV_INSTALLED_BY_PIP
#define ADVICE_ON_FFMPEG "install FFmpeg's development packages, then install fovea-video again"
#elif FV_INSTALLED_BY_DEB
#define ADVICE_ON_FFMPEG "install the package again with apt, which brings FFmpeg's libraries"
#else
#define ADVICE_ON_FFMPEG "install or unpack Fovea again, and keep its files together"
#endif

/* Ends a message about a decoder or a filter that FFmpeg lacks. */
#if FV_INSTALLED_BY_DOWNLOAD
#define ADVICE_ON_FORMATS "; Fovea's FFmpeg is a small one, so pipe Y4M from a full ffmpeg"
#else
#define ADVICE_ON_FORMATS ""
#endif

#endif
