include %D%/counters/module.mk
include %D%/algorithms/module.mk
