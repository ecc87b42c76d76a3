package jobs

import (
	"context"
	"slices"
	"time"

	"sitecensus/engine/audit"
	"sitecensus/engine/census"
	"sitecensus/engine/discover"
	"sitecensus/engine/fault"
	"sitecensus/engine/options"
	"sitecensus/engine/query"
)

const (
	// A fast map is saved as soon as it has this many new rows, so that the disk works beside it
	// and little is left for the last save.
	eagerRows = 250_000
	// looksPerCheckpoint is how often, between two checkpoints, the job looks for that.
	looksPerCheckpoint = 40
)

func (j *Job) runMap(seed options.Seed, settings options.Settings) Result {
	config := j.queue.config
	settings.Access = seed.Access(settings.Access)
	if run := reuse(j.ctx, config.Library, seed, settings); run != nil {
		return Result{Run: run, Reused: true}
	}
	if !j.awaitTurn() {
		run := *j.blank
		run.Status, run.Reason = census.Cancelled, "the map was stopped before it started"
		return Result{Run: &run}
	}
	if config.Library == nil || !config.Save {
		return j.perform()
	}
	writer := config.Library.Begin(isAnonymous(settings.Access))
	defer writer.Close()
	return j.performAndSave(writer)
}

func (j *Job) runCheck(runID int, rows []uint32, sample int, settings options.Settings) Result {
	library := j.queue.config.Library
	if library == nil {
		return Result{Err: errNoLibrary}
	}
	if err := settings.Validate(); err != nil || !j.awaitTurn() {
		return Result{Err: err}
	}
	run, writer, err := library.Resume(j.ctx, runID)
	if err != nil {
		if j.ctx.Err() != nil {
			err = nil
		}
		return Result{Err: err}
	}
	defer writer.Close()
	switch {
	case sample > 0:
		run.Sample, rows = sample, audit.Sample(run, sample)
	case rows == nil:
		rows = query.All(run)
	case len(rows) > 0 && int(slices.Max(rows)) >= run.Rows.Len():
		return Result{Run: run, Err: fault.New(fault.Validation, "The rows to check are not all in the saved run", "Open the run again, and choose them anew")}
	}
	run.HadProxy = run.HadProxy || settings.Access.Proxy != ""
	check := discover.NewCheck(run, rows, settings, j.queue.hosts)
	j.locked(func() { j.seed, j.work = run.Seed, check })
	return j.performAndSave(writer)
}

// perform does the work. If that panics, the result keeps what had been found.
func (j *Job) perform() (result Result) {
	defer func() {
		if failure := recover(); failure != nil {
			problem := j.crash(failure)
			result = j.failed(j.work.Snapshot(), problem)
		}
		progress := j.work.Progress()
		j.locked(func() { j.progress = progress })
	}()
	result.Run, result.Err = j.work.Run(j.ctx)
	return result
}

// performAndSave saves checkpoints beside the work, and then its result.
func (j *Job) performAndSave(writer Writer) Result {
	saving, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	go func() {
		<-j.ctx.Done() // at a stop, or when the job has finished
		select {
		case <-time.After(j.queue.grace):
			giveUp()
		case <-saving.Done():
		}
	}()

	working, workEnded := context.WithCancel(context.Background())
	checkpointsEnded := make(chan struct{})
	go func() {
		defer close(checkpointsEnded)
		j.checkpoint(saving, working.Done(), writer)
	}()
	result := j.guarded(j.perform)
	workEnded()
	j.enter(Saving)
	<-checkpointsEnded
	if result.Run != nil {
		result.SaveErr = j.save(saving, writer, func() *census.Run { return result.Run })
		result.Run.ID = j.RunID()
	}
	return result
}

// checkpoint saves a map at once, which gives it its number, and any job now and then. A save that
// fails leaves its part to the next; only the last one's error counts.
func (j *Job) checkpoint(ctx context.Context, workEnded <-chan struct{}, writer Writer) {
	if !j.IsCheck() {
		for _, earlier := range j.numberAfter {
			select {
			case <-earlier:
			case <-ctx.Done():
			}
		}
		_ = j.save(ctx, writer, j.work.Snapshot)
		j.markNumbered()
	}
	every := j.queue.checkpointEvery
	looks := time.NewTicker(every / looksPerCheckpoint)
	defer looks.Stop()
	last, savedRows, eager := time.Now(), 0, !j.IsCheck() && j.blank.Options.Search == "" // a search drops most rows at its end
	for {
		select {
		case <-workEnded:
			return
		case <-looks.C:
		}
		if rows := j.work.Progress().URLs; time.Since(last) >= every || eager && rows-savedRows >= eagerRows {
			last, savedRows = time.Now(), rows
			eager = j.save(ctx, writer, j.work.Snapshot) == nil && eager
		}
	}
}

func (j *Job) save(ctx context.Context, writer Writer, snapshot func() *census.Run) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = j.crash(failure)
		}
	}()
	id, err := writer.Save(ctx, snapshot())
	switch {
	case err != nil && ctx.Err() != nil:
		return fault.New("", "The library was still busy long after the stop", "Export the result, or map again later").Wrapping(err)
	case err == nil && id != j.RunID():
		j.locked(func() { j.runID = id })
		j.changed()
	}
	return err
}
