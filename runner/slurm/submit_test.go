//go:build unix

package slurm

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func (c cluster) submit(j Job, want Submission) {
	c.Helper()
	if got, err := Submit(c.Context(), j); err != nil || !reflect.DeepEqual(got, want) {
		c.Fatalf("got %+v and error %v, want %+v", got, err, want)
	}
}

func (c cluster) expect(id, name, want string) {
	c.Helper()
	if got := c.option(id, name); got != want {
		c.Errorf("job %s has --%s=%s, want %q", id, name, got, want)
	}
}

// submitted returns a cluster on which array 101 and merge 102 have left these tasks.
func submitted(t *testing.T, tasks ...string) (cluster, Job) {
	c, j := newCluster(t, "a|b")
	c.submit(j, Submission{ArrayID: "101", MergeID: "102"})
	c.set("queue", listing(j.Dir, tasks...))
	return c, j
}

func TestSubmit(t *testing.T) {
	c, j := newCluster(t, "out")
	t.Setenv("SBATCH_ARRAY_INX", "0-9")
	t.Setenv("SBATCH_ACCOUNT", "lab")
	j.Options = []string{"-p", "long", "-d", "afterok:7"}
	c.submit(j, Submission{ArrayID: "101", MergeID: "102"})

	c.expect("101", "array", "0-3")
	c.expect("101", "dependency", "afterok:7")
	c.expect("102", "array", "")
	c.expect("102", "dependency", "afterany:101")
	c.expect("102", "partition", "long")
	if array, _, _ := j.Scripts(); c.get("101.script")+"\n" != array {
		t.Errorf("sbatch got a script other than the dry run's:\n%s", c.get("101.script"))
	}
	env := c.get("102.env")
	if strings.Contains(env, "SBATCH_ARRAY_INX") || !strings.Contains(env, "SBATCH_ACCOUNT=lab") {
		t.Error("sbatch must get SBATCH_ACCOUNT and not SBATCH_ARRAY_INX")
	}
}

func TestOnlyTheMergeIsMissing(t *testing.T) {
	c, j := submitted(t)
	j.Missing = nil
	c.submit(j, Submission{MergeID: "103"})
	c.expect("103", "dependency", "")
}

func TestSubmittingTwiceAddsNothing(t *testing.T) {
	c, j := submitted(t, "101|2|RUNNING", "101|3|PENDING", "102|N/A|PENDING")
	j.Missing = []int{2, 3}
	c.submit(j, Submission{MergeID: "102", Queued: []int{2, 3}})
	if c.get("last") != "102" || c.get("cancelled") != "" {
		t.Error("the queue was changed")
	}
	if ids, err := Active(t.Context(), j.Dir); err != nil || !slices.Equal(ids, []string{"101", "102"}) {
		t.Errorf("Active gave %v, %v", ids, err)
	}
}

func TestFailedShardIsRedoneBesideLiveOnes(t *testing.T) {
	c, j := submitted(t, "101|3|RUNNING", "102|N/A|PENDING")
	j.Missing = []int{1, 3}
	c.submit(j, Submission{ArrayID: "103", MergeID: "104", Queued: []int{3}})
	c.expect("103", "array", "1")
	c.expect("103", "dependency", "")
	c.expect("104", "dependency", "afterany:101:103:102")
	if got := c.get("cancelled"); !strings.HasSuffix(got, "--state=PENDING 102") {
		t.Errorf("scancel got %q", got)
	}
}

func TestShardThatIsBeingCancelledIsRedone(t *testing.T) {
	c, j := submitted(t, "101|3|COMPLETING")
	c.set("queue.next", "")
	j.Missing = []int{3}
	c.submit(j, Submission{ArrayID: "103", MergeID: "104"})
}

func TestJobsOfAnotherFolderAreLeftAlone(t *testing.T) {
	c, j := submitted(t)
	c.set("queue", listing(t.TempDir(), "101|0|RUNNING", "102|N/A|PENDING")+listing(j.Dir, "55|0|RUNNING"))
	c.submit(j, Submission{ArrayID: "103", MergeID: "104"})
	c.expect("104", "dependency", "afterany:103")
	if got := c.get("cancelled"); got != "" {
		t.Errorf("scancel got %q", got)
	}
}

func TestAnotherShardCountIsRefusedWhileJobsLive(t *testing.T) {
	c, j := submitted(t, "101|3|RUNNING", "102|N/A|PENDING")
	j.Shards = 5
	_, err := Submit(t.Context(), j)
	const want = "has jobs for 4 shards, not 5; give --shards 4, or first run: scancel 101 102"
	bad := new(InputError)
	if !errors.As(err, &bad) || !strings.HasSuffix(err.Error(), want) || c.get("last") != "102" {
		t.Errorf("got %v", err)
	}
}

func TestRefusedMergeDoesNotLoseTheArray(t *testing.T) {
	c, j := newCluster(t, "out")
	j.Missing = []int{0}
	c.set("refuse", "--job-name=tdsde-merge")
	got, err := Submit(t.Context(), j)
	if got.ArrayID != "101" || err == nil || !strings.Contains(err.Error(), "Invalid partition") {
		t.Fatalf("got %+v, %v", got, err)
	}
	c.set("refuse", "")
	c.set("queue", listing(j.Dir, "101|0|PENDING"))
	c.submit(j, Submission{MergeID: "102", Queued: []int{0}})
	c.expect("102", "dependency", "afterany:101")
}

func TestRefusedArrayKeepsTheEarlierMerge(t *testing.T) {
	c, j := submitted(t, "101|3|RUNNING", "102|N/A|PENDING")
	c.set("refuse", "--job-name=tdsde")
	if _, err := Submit(t.Context(), j); err == nil || c.get("cancelled") != "" {
		t.Errorf("error %v, cancelled %q", err, c.get("cancelled"))
	}
}

func TestJobsAreFollowedToTheirCluster(t *testing.T) {
	for _, way := range []string{"SBATCH_CLUSTERS", "SLURM_CLUSTERS", "-M"} {
		t.Run(way, func(t *testing.T) {
			c, j := newCluster(t, "out")
			if way == "-M" {
				j.Options = []string{way, "near,far"}
			} else {
				t.Setenv(way, "near,far")
			}
			c.submit(j, Submission{ArrayID: "101", MergeID: "102"})
			c.expect("101", "clusters", "near,far")
			c.expect("102", "clusters", "far")
			c.set("far.queue", listing(j.Dir, "101|3|RUNNING", "102|N/A|PENDING"))
			j.Missing = []int{3}
			c.submit(j, Submission{MergeID: "102", Queued: []int{3}})

			t.Setenv(way, "") // as in another shell
			j.Missing, j.Options = []int{2, 3}, nil
			c.submit(j, Submission{ArrayID: "103", MergeID: "104", Queued: []int{3}})
			c.expect("103", "clusters", "far")
			if got := c.get("cancelled"); !strings.HasPrefix(got, "--clusters=far ") {
				t.Errorf("scancel got %q", got)
			}
			j.Options = []string{"--clusters=near"}
			_, err := Submit(t.Context(), j)
			if err == nil || !strings.HasSuffix(err.Error(), "scancel --clusters=far 101") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestScancelMayFailOnlyForAMergeThatHasStarted(t *testing.T) {
	for state, fails := range map[string]bool{"": false, "102|N/A|RUNNING": false, "102|N/A|PENDING": true} {
		c, j := submitted(t, "102|N/A|PENDING")
		c.set("scancel.fails", "")
		c.set("queue.next", listing(j.Dir, state))
		got, err := Submit(t.Context(), j)
		if (err != nil) != fails || (got.MergeID == "104") == fails {
			t.Errorf("%q: got %+v, %v", state, got, err)
		}
	}
}

func TestWithoutSlurm(t *testing.T) {
	_, j := newCluster(t, "out")
	t.Setenv("PATH", t.TempDir())
	if ids, err := Active(t.Context(), j.Dir); err != nil || len(ids) > 0 {
		t.Errorf("Active gave %v, %v", ids, err)
	}
	if _, err := Submit(t.Context(), j); err == nil || !strings.Contains(err.Error(), "sbatch is not on the PATH") {
		t.Errorf("got %v", err)
	}
}
