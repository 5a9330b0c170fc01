/* Tracks how far each of a context's frames has come, and tells the scheduler which step is next.
 */
#ifndef FV_ENGINE_PIPELINE_H
#define FV_ENGINE_PIPELINE_H

#include "engine/ring.h"

/* Sets ctx->pipeline. All of these leave their error in the context. */
FoveaStatus fv_pipeline_create(FoveaContext *ctx);
void fv_pipeline_destroy(FoveaContext *ctx);

/* Takes the pictures if it returns FOVEA_OK. A failure to score them shows in a later call. */
FoveaStatus fv_pipeline_send(Pipeline *pipeline, const FoveaPicture pictures[FRAME_PICTURES],
                             bool wait);
/* Says that no more pictures will be sent. */
void fv_pipeline_end(Pipeline *pipeline);
/* Waits until every frame is retired, unless they wait for later ones, and gives their number. */
FoveaStatus fv_pipeline_drain(Pipeline *pipeline, int64_t *frames);
/* After the last frame is drained: releases the pictures kept for temporal metrics. */
void fv_pipeline_release_held(Pipeline *pipeline);
/* The failure of a task, if there was one. */
FoveaStatus fv_pipeline_status(Pipeline *pipeline);

/* For batches. */
Ring *fv_pipeline_ring(Pipeline *pipeline);
/* The position of the next frame. For the thread that sends. */
int64_t fv_pipeline_sent(const Pipeline *pipeline);
/* The next frame that is sent is loaded, and then waits for fv_pipeline_let_go(). */
void fv_pipeline_hold_next(Pipeline *pipeline);
/* Lets a held frame go on. The caller has the scheduler's lock. */
void fv_pipeline_let_go(Pipeline *pipeline, int64_t frame);

#endif
