sources += files(
  'container.c',
  'files.c',
  'pipes.c',
  'planar.c',
  'plugin.c',
  'raw_check.c',
  'reader.c',
  'sequence.c',
  'stream.c',
  'tag_names.c',
  'y4m.c',
)

# FFmpeg 5.1 or later.
ffmpeg = []
ffmpeg_found = true
foreach name, version : {'avformat': '59.27', 'avcodec': '59.37', 'avutil': '57.28', 'swscale': '6.7'}
  ffmpeg += dependency('lib' + name, version: '>= ' + version, required: get_option('ffmpeg'))
  ffmpeg_found = ffmpeg_found and ffmpeg[-1].found()
endforeach
# libavfilter is loaded at run time, by the first filter.
avfilter = dependency('libavfilter', version: '>= 8.44', required: get_option('ffmpeg'))
ffmpeg_found = ffmpeg_found and avfilter.found()
ffmpeg += avfilter.partial_dependency(compile_args: true, includes: true)
if ffmpeg_found and host_machine.system() == 'darwin'
  # The loader does not search Homebrew's folder.
  ffmpeg += declare_dependency(compile_args: '-DAVFILTER_FOLDER="@0@"'.format(avfilter.get_variable('libdir')))
endif
ffmpeg_sources = os_plugin_sources + files(
  '../util/common.c',
  '../util/text.c',
  'ffmpeg/backlog.c',
  'ffmpeg/codec.c',
  'ffmpeg/cut.c',
  'ffmpeg/decode.c',
  'ffmpeg/demux.c',
  'ffmpeg/filter.c',
  'ffmpeg/frame.c',
  'ffmpeg/hardware.c',
  'ffmpeg/io.c',
  'ffmpeg/lane.c',
  'ffmpeg/ledger.c',
  'ffmpeg/log.c',
  'ffmpeg/nal.c',
  'ffmpeg/packets.c',
  'ffmpeg/scale.c',
  'ffmpeg/segments.c',
  'ffmpeg/tags.c',
  'ffmpeg/timing.c',
  'ffmpeg/track.c',
  'ffmpeg/video.c',
  'ffmpeg/video_segments.c',
)
