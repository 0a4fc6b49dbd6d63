# New anchors for the simulated pilot. The old ones ask for an impression; these ask for a count.
motion:
  1: Something passes through a solid, or moves with no cause, for more than a second.
  2: Three or more jumps, slides or stalls of the subject, seen at normal speed.
  3: One or two jumps, slides or stalls of the subject, seen at normal speed.
  4: No fault at normal speed, and one at half speed. Judge the subject, not the camera.
  5: No fault at half speed. A clip in which nothing should move, and nothing does, is a 5.
