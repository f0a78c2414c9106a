include %D%/counters/module.mk
include %D%/algorithms/module.mk
include %D%/queue/module.mk
